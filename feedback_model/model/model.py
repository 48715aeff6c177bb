"""A trained model, and scoring a batch of conversations with it."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from feedback_model.conversation import COUNSELOR, Alternative, Conversation, Message
from feedback_model.cues.batch import Batch
from feedback_model.cues.cue import Cue
from feedback_model.cues.language import Language
from feedback_model.errors import InputError
from feedback_model.model import format_1, pooling, profile, routing
from feedback_model.model.deductions import Deduction, deduct
from feedback_model.model.flags import join_flags, rule_cues
from feedback_model.model.forest import Forest
from feedback_model.model.manifest import Manifest, Rules
from feedback_model.model.prediction import Measured, Predictor, measure_rows
from feedback_model.model.rating_range import Intervals
from feedback_model.model.safety import Safety
from feedback_model.model.scored import FLAGS, SAFETY_FLAGS, SKILLS, Scored
from feedback_model.model.technique import Technique, blend


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """Get one from `load_model` or `train`.

    `manifest` is the folder's `manifest.json`, `references` holds aggregate profiles to compare with, and `audit` any
    audit results. `prediction.py` says how a score is made.
    """

    manifest: Manifest
    language: Language
    forest: Forest
    catalogue: Mapping[str, Cue]
    references: Mapping[str, Any] = field(default_factory=dict)
    audit: Mapping[str, Any] | None = None

    def __repr__(self) -> str:
        return f"<Model {self.checksum[:12]}: scores each {self.level} from {len(self.inputs)} cues>"

    @property
    def level(self) -> str:
        """What is scored: `reply` or `conversation`."""
        return str(self.manifest["level"])

    @property
    def scale(self) -> tuple[float, float]:
        low, high = self.manifest["scale"]
        return low, high

    @property
    def metrics(self) -> dict[str, Any]:
        return dict(self.manifest["metrics"])

    @cached_property
    def deductions(self) -> tuple[Deduction, ...]:
        return tuple(Deduction(**rule) for rule in self.manifest["deductions"])

    @cached_property
    def _predictor(self) -> Predictor:
        manifest, safety = self.manifest, self.manifest.get("safety")
        return Predictor(
            self.forest,
            manifest["cues"],
            self.base_value,
            self.scale,
            self.deductions,
            manifest["mean_deductions"],
            Safety(**safety) if safety else None,
            self.safety_cues,
        )

    @property
    def inputs(self) -> tuple[str, ...]:
        """The cues that a score depends on, in the order of the SHAP columns: the trees' cues, then any other."""
        return self._predictor.inputs

    @cached_property
    def checksum(self) -> str:
        """A SHA-256 of what decides the results: the whole manifest, the trees and the language."""
        if self.manifest["format_version"] == 1:
            return format_1.checksum(self.manifest, self.forest.packed, self.language)
        stated = {key: value for key, value in self.manifest.items() if key != "checksum"}
        digest = hashlib.sha256(json.dumps([stated, self.language.checksum], sort_keys=True).encode())
        for name, packed in sorted(self.forest.packed.items()):
            digest.update(name.encode() + packed)
        return digest.hexdigest()

    @property
    def name(self) -> str:
        """A bundled model's name, or an empty string."""
        return "esconv-v1" if self.manifest["checksum"] == format_1.ESCONV_V1 else self.manifest.get("name", "")

    @property
    def base_value(self) -> float:
        return self.manifest["base_value"]

    @property
    def typical(self) -> Mapping[str, float]:
        """The mean of each input over the rated training replies. Format 1 did not keep it."""
        return self.manifest.get("means", {})

    @property
    def terms(self) -> str:
        """The licence terms that apply to this model."""
        return self.manifest.get("terms", format_1.TERMS)

    @cached_property
    def rules(self) -> Rules:
        return self.manifest.get("rules") or format_1.rules(self.manifest["limits"])

    @cached_property
    def technique(self) -> Technique:
        return Technique.parse(self.rules["technique"])

    @property
    def flags(self) -> tuple[str, ...]:
        """The flags that this model can raise."""
        return tuple(flag for flag in FLAGS if flag in self.rules["flags"])

    def flag_cues(self, flag: str) -> list[str]:
        """The cues that a flag's rule reads."""
        return rule_cues(self.rules["flags"].get(flag, ()))

    @cached_property
    def safety_cues(self) -> dict[str, str]:
        """For each safety flag that lowers the score, the cue whose SHAP value holds the drop."""
        lowering = SAFETY_FLAGS if self.manifest.get("safety") else ()
        return {flag: self.flag_cues(flag)[0] for flag in lowering if flag in self.flags}

    @property
    def has_learned(self) -> bool:
        """Whether its held-out error is clearly below a constant's. If not, a ranking of its cues means nothing."""
        return bool(self.metrics["beats_constant"])

    def above_chance(self, cue: str) -> bool:
        """Whether the cue's importance beats that under shuffled ratings. Format 1 did not test this."""
        tested = self.metrics.get("importance")
        return self.has_learned and (tested is None or any(row["cue"] == cue and row["above_chance"] for row in tested))

    def set_share(self, scored: Scored) -> tuple[float, float]:
        """Two shares of the mean |SHAP|: from cues whose effect we set, and from those whose direction alone we set."""
        if scored.shap is None:
            raise ValueError("these rows were scored without explain=True")
        sizes = scored.shap.abs().sum()
        whole = sizes.index.isin(self._set_cues)
        signed = sizes.index.isin(list(self.manifest["directions"])) & ~whole
        total = float(sizes.sum()) or 1.0
        return float(sizes[whole].sum()) / total, float(sizes[signed].sum()) / total

    @property
    def _set_cues(self) -> list[str]:
        return [*(rule.cue for rule in self.deductions), *self.safety_cues.values()]

    def is_fixed(self, cue: str) -> bool:
        """Whether we set the direction in which the score moves with this cue, by a constraint or a rule."""
        return cue in self.manifest["directions"] or cue in self._set_cues

    def batch(self, conversations: Sequence[Conversation]) -> Batch:
        batch = Batch(conversations, self.language, self.catalogue)
        if self.manifest["format_version"] > 1:
            batch.fold = routing.route(batch)
        return batch

    @cached_property
    def _needed(self) -> frozenset[str]:
        """The cues behind the score, the flags, the skills, technique and risk."""
        rules = self.rules
        blends = [*rules["skills"].values(), *(part["cues"] for part in rules["technique"].values())]
        return frozenset(
            {"words", "acknowledgement", rules["risk"], rules["waiting"], *self.inputs}
            | {cue for flag in self.flags for cue in self.flag_cues(flag)}
            | {cue for weights in blends for cue in weights}
            | set(() if rules["skills"] else format_1.SKILL_CUES)
        )

    def score(
        self,
        conversations: Sequence[Conversation],
        *,
        explain: bool = False,
        refits: bool = False,
        surface: bool = True,
        lean: bool = False,
    ) -> Scored:
        """Score whole conversations and their alternatives.

        `surface=False` skips the slow cues that no result needs, and `lean=True` skips all that no result needs.
        """
        return self.score_batch(self.batch(conversations), explain=explain, refits=refits, surface=surface, lean=lean)

    def score_batch(
        self, batch: Batch, *, explain: bool = False, refits: bool = False, surface: bool = True, lean: bool = False
    ) -> Scored:
        """As `score`, for a caller that goes on to use the batch's measurements."""
        names = [
            name
            for name, cue in self.catalogue.items()
            if name in self._needed or (not lean and (surface or cue.family != "surface"))
        ]
        cues = batch.table(names)
        measured = measure_rows(cues, batch.fold, self.rules, self.deductions)
        found = {"words": cues["words"].astype(int), "flags": join_flags(measured.raised), **profile.stages(batch)}
        rows = pd.concat([describe_rows(batch), pd.DataFrame(found | self._profile(batch, cues))], axis=1)
        if self.level == "conversation":
            if not batch.real.all():
                raise InputError(
                    "this model scores whole conversations, so it cannot score alternative replies",
                    fix="Leave out --replies, or use a model that was trained without --target.",
                )
            rows = pooling.pool_rows(rows, measured.raised, batch)
            measured = pooling.pool_measured(measured, batch, self.catalogue, self.manifest["keep_seeker_words"])
        return self._predict(rows, measured, explain, refits)

    def _profile(self, batch: Batch, cues: pd.DataFrame) -> dict[str, np.ndarray]:
        """Skills, technique and risk."""
        if weights := self.rules["skills"]:
            skills = {f"skill_{name}": blend(cues, weights[name]) for name in SKILLS}
        else:
            skills = format_1.skills(cues)
        risk = batch.seeker_so_far(np.nan_to_num(cues[self.rules["risk"]].to_numpy()[batch.real])) > 0
        return {**skills, **self.technique.columns(cues.assign(**skills)), "risk": risk.astype(int)}

    def ends_in_risk(self, conversations: Sequence[Conversation]) -> np.ndarray:
        """Per conversation, whether the seeker's closing words show risk. No reply follows them, so no row does."""
        tails = []
        for each in conversations:
            start = max((reply.start for reply in each.replies()), default=0)
            tails.append(replace(each, messages=[*each.messages[start:], Message(COUNSELOR, "")], alternatives=[]))
        batch = self.batch(tails)
        return batch.table([self.rules["risk"]]).to_numpy()[pooling.last_rows(batch), 0] > 0

    def _predict(self, rows: pd.DataFrame, measured: Measured, explain: bool, refits: bool) -> Scored:
        score, values = self._predictor.explained(measured) if explain else (self._predictor.scores(measured), None)
        low, high = Intervals(**self.manifest["intervals"]).around(score)
        return Scored(
            rows.assign(score=score, low=low, high=high, base_value=self.base_value),
            measured.cues,
            None if values is None else pd.DataFrame(values, columns=list(self.inputs)),
            self._predictor.refit_scores(measured) if refits else None,
            Intervals(**self.manifest["conversation_intervals"]),
        )

    def refit_shap(self, cues: pd.DataFrame) -> np.ndarray:
        """SHAP values under each refit, indexed by refit, row and input. It is slow: pass a sample of rows."""
        return self._predictor.refit_shap(cues, deduct(cues, self.deductions).to_numpy())

    def evidence(
        self, conversation: Conversation, turn: int, cues: Sequence[str], *, text: str | None = None
    ) -> dict[str, list[tuple[int, int]]]:
        """The characters behind each cue in the reply that ends at `turn`, or in `text` as an alternative to it.

        For a cue of fit they are the sentences that fall short, if there are any.
        """
        alternatives = [] if text is None else [Alternative("", turn, text)]
        batch = self.batch(
            [replace(conversation, messages=conversation.messages[: turn + 1], alternatives=alternatives)]
        )
        found = {name: batch.evidence(name, low=True)[-1] or batch.evidence(name)[-1] for name in cues}
        return {name: [(span.start, span.stop) for span in found[name] if span.turn is None] for name in cues}


def describe_rows(batch: Batch) -> pd.DataFrame:
    """Each row's key, and what is known of it without measuring."""
    conversations = [batch.conversations[number] for number in batch.conversation.tolist()]
    feedback = np.array([reply.feedback for reply in batch.replies], dtype=float)[batch.exchange]
    # The rows of a conversation's alternatives are in the order of their turns.
    others = [other for each in batch.conversations for other in sorted(each.alternatives, key=lambda it: it.turn)]
    feedback[~batch.real] = np.array([other.feedback for other in others], dtype=float)
    return pd.DataFrame(
        {
            "system": pd.array(batch.systems, dtype="str"),
            "conversation_id": pd.array([conversation.id for conversation in conversations], dtype="str"),
            "turn": np.array([reply.turn for reply in batch.replies], dtype=int)[batch.exchange],
            "source_system": pd.array([conversation.system for conversation in conversations], dtype="str"),
            "alternative": ~batch.real,
            "position": batch.position,
            "feedback": feedback,
        }
    )
