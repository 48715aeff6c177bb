"""A trained model, and scoring a batch of conversations with it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from feedback_model.conversation import Alternative, Conversation
from feedback_model.cues.batch import Batch
from feedback_model.cues.cue import Cue
from feedback_model.cues.language import Language
from feedback_model.errors import InputError
from feedback_model.model import format_1, pooling, profile
from feedback_model.model.deductions import Deduction, deduct
from feedback_model.model.flags import join_flags, raise_flags, rule_cues
from feedback_model.model.forest import Forest, fold_name
from feedback_model.model.manifest import Manifest, Rules
from feedback_model.model.rating_range import Intervals
from feedback_model.model.scored import FLAGS, SAFETY_FLAGS, SKILLS, Scored
from feedback_model.model.technique import Technique, blend


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """Get one from `load_model` or `train`.

    A score is `base_value`, plus the trees' output, less the fixed deductions, kept within the scale. `manifest` is
    the folder's `manifest.json`, `references` holds aggregate profiles to compare with, and `audit` any audit results.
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
    def inputs(self) -> tuple[str, ...]:
        """The cues that a score depends on, in the order of the SHAP columns: the trees' cues, then any other."""
        return tuple(dict.fromkeys([*self.manifest["cues"], *(rule.cue for rule in self.deductions)]))

    @cached_property
    def checksum(self) -> str:
        """A SHA-256 of what decides the scores."""
        return format_1.checksum(self.manifest, self.forest.packed, self.language)

    @property
    def name(self) -> str:
        """A bundled model's name, or an empty string."""
        return "esconv-v1" if self.manifest["checksum"] == format_1.ESCONV_V1 else self.manifest.get("name", "")

    @property
    def base_value(self) -> float:
        return self.manifest["base_value"]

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
        whole = sizes.index.isin([*(rule.cue for rule in self.deductions), *self.safety_cues.values()])
        signed = sizes.index.isin(list(self.manifest["directions"])) & ~whole
        total = float(sizes.sum()) or 1.0
        return float(sizes[whole].sum()) / total, float(sizes[signed].sum()) / total

    def is_fixed(self, cue: str) -> bool:
        """Whether we set the direction in which the score moves with this cue, by a constraint or a deduction."""
        return cue in self.manifest["directions"] or any(rule.cue == cue for rule in self.deductions)

    def batch(self, conversations: Sequence[Conversation]) -> Batch:
        return Batch(conversations, self.language, self.catalogue)

    def score(
        self,
        conversations: Sequence[Conversation],
        *,
        explain: bool = False,
        refits: bool = False,
        surface: bool = True,
    ) -> Scored:
        """Score whole conversations and their alternatives. `surface=False` skips slow cues that no score needs."""
        batch = self.batch(conversations)
        names = [
            name for name, cue in self.catalogue.items() if surface or cue.family != "surface" or name in self.inputs
        ]
        cues = batch.table(names)
        raised = raise_flags(cues, self.rules["flags"])
        rows = describe_rows(batch).assign(words=cues["words"].astype(int), flags=join_flags(raised))
        rows = rows.assign(**profile.stages(batch), **self._profile(batch, cues))
        folds, lost = batch.fold, deduct(cues, self.deductions)
        if self.level == "conversation":
            if not batch.real.all():
                raise InputError(
                    "this model scores whole conversations, so it cannot score alternative replies",
                    fix="Leave out --replies, or use a model that was trained without --target.",
                )
            if not self.manifest["keep_seeker_words"]:
                cues = pooling.without_later_seeker_words(batch).table(names)
            rows, folds = pooling.pool_rows(rows, raised, batch), folds[pooling.last_rows(batch)]
            cues, lost = pooling.pool(cues, batch, self.catalogue), pooling.pool(lost, batch)
        return self._predict(rows, cues, folds, self._centred(lost), explain, refits)

    def _profile(self, batch: Batch, cues: pd.DataFrame) -> dict[str, np.ndarray]:
        """Skills, technique and risk."""
        if weights := self.rules["skills"]:
            skills = {f"skill_{name}": blend(cues, weights[name]) for name in SKILLS}
        else:
            skills = format_1.skills(cues)
        risk = batch.seeker_so_far(np.nan_to_num(cues[self.rules["risk"]].to_numpy()[batch.real])) > 0
        return {**skills, **self.technique.columns(cues.assign(**skills)), "risk": risk.astype(int)}

    def _centred(self, lost: pd.DataFrame) -> np.ndarray:
        return np.array(self.manifest["mean_deductions"]) - lost.to_numpy()

    def _tree_inputs(self, cues: pd.DataFrame) -> np.ndarray:
        return np.ascontiguousarray(cues[self.manifest["cues"]], dtype=np.float32)

    def _with_deductions(self, trees: np.ndarray, deducted: np.ndarray) -> np.ndarray:
        shap = np.zeros((len(trees), len(self.inputs)), dtype=np.float32)
        shap[:, : trees.shape[1]] = trees
        shap[:, [self.inputs.index(rule.cue) for rule in self.deductions]] += deducted
        return shap

    def _predict(
        self,
        rows: pd.DataFrame,
        cues: pd.DataFrame,
        folds: np.ndarray,
        deducted: np.ndarray,
        explain: bool,
        refits: bool,
    ) -> Scored:
        inputs = self._tree_inputs(cues)
        base = self.manifest["base_value"]
        fixed = base + deducted.sum(axis=1)
        raw, trees = fixed.copy(), np.zeros(inputs.shape, dtype=np.float32)
        for fold in np.unique(folds):
            own = folds == fold
            raw[own] += self.forest.predict(fold_name(fold), inputs[own])
            if explain:
                trees[own] = self.forest.shap(fold_name(fold), inputs[own])
        score, shap = np.clip(raw, *self.scale), None
        if explain:
            values, beyond = self._with_deductions(trees, deducted), score != raw
            # Where the end of the scale cuts a score short, its SHAP values shrink alike, so that they still add up.
            values[beyond] *= ((score - base)[beyond] / (raw - base)[beyond])[:, None]
            shap = pd.DataFrame(values, columns=list(self.inputs))
        again = np.empty((len(rows), len(self.forest.refits)), dtype=np.float32) if refits else None
        if again is not None and len(rows):
            for column, name in enumerate(self.forest.refits):
                again[:, column] = np.clip(fixed + self.forest.predict(name, inputs), *self.scale)
        low, high = Intervals(**self.manifest["intervals"]).around(score)
        rows = rows.assign(score=score, low=low, high=high, base_value=base)
        return Scored(rows, cues, shap, again, Intervals(**self.manifest["conversation_intervals"]))

    def refit_shap(self, cues: pd.DataFrame) -> np.ndarray:
        """SHAP values under each refit, indexed by refit, row and input. It is slow: pass a sample of rows."""
        inputs, deducted = self._tree_inputs(cues), self._centred(deduct(cues, self.deductions))
        return np.stack(
            [self._with_deductions(self.forest.shap(name, inputs), deducted) for name in self.forest.refits]
        )

    def evidence(
        self, conversation: Conversation, turn: int, cues: Sequence[str], *, text: str | None = None
    ) -> dict[str, list[tuple[int, int]]]:
        """The characters behind each cue in the reply that ends at `turn`, or in `text` as an alternative to it."""
        alternatives = [] if text is None else [Alternative("", turn, text)]
        batch = self.batch(
            [replace(conversation, messages=conversation.messages[: turn + 1], alternatives=alternatives)]
        )
        spans = np.array(batch.tokenizer.spans(batch.texts[-1]), dtype=int).reshape(-1, 2)
        found: dict[str, list[tuple[int, int]]] = {name: [] for name in cues}
        for name in cues:
            if (marks := self.catalogue[name].marks) and len(spans):
                edges = np.flatnonzero(np.diff(marks(batch)[-len(spans) :], prepend=False, append=False))
                found[name] = list(zip(spans[edges[::2], 0].tolist(), spans[edges[1::2] - 1, 1].tolist(), strict=True))
        return found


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
