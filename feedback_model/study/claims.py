"""The paper's claims, and a verdict on each that is computed from the evidence."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from feedback_model.analysis.dataset import Dataset
from feedback_model.analysis.ratings.atlas import RATERS
from feedback_model.report.render.cells import number
from feedback_model.stats.intervals import ALPHA, holm
from feedback_model.study.arms import HUMANS, Arms
from feedback_model.study.atlas import StudyAtlas
from feedback_model.study.evidence import (
    HIGHER,
    LOWER,
    ArmTest,
    Finding,
    atlas_findings,
    baseline_leads,
    gap_in,
    rating_slopes,
    score_gap,
    spread_gap,
)

SUPPORTED, CONTRADICTED, INCONCLUSIVE, NOT_TESTED = "supported", "contradicted", "inconclusive", "not tested"


@dataclass(frozen=True)
class _ArmClaim:
    """A claim about GPT-4o against humans. One `about_questions` is not put to models that were told to ask one."""

    text: str
    test: ArmTest
    about_questions: bool = False
    caveat: str = ""


_PROXY = "Our skill is only a proxy for this."
_BUILT_IN = "By their own definitions, EPITOME's ratings reward questions and PAIR's do not."
_ARM_CLAIMS = {
    "humans_higher": _ArmClaim("Humans score higher than GPT-4o (Cliff's delta 0.087)", score_gap),
    "steadier": _ArmClaim("GPT-4o's scores are steadier", spread_gap),
    "fewer_questions": _ArmClaim(
        "GPT-4o asks fewer questions at every stage",
        gap_in(
            {"question_rate": "share of sentences that ask", "questions": "questions per reply"}, LOWER, by_stage=True
        ),
        about_questions=True,
    ),
    "fewer_negations": _ArmClaim("GPT-4o uses fewer negations", gap_in({"negation": "negations per 100 words"}, LOWER)),
    "fewer_third_person": _ArmClaim(
        "GPT-4o uses fewer third-person pronouns",
        gap_in({"pronoun_he_she": "he/she per 100 words", "pronoun_they": "they per 100 words"}, LOWER),
    ),
    "more_positive": _ArmClaim("GPT-4o's tone is more positive", gap_in({"tone": "tone (−1 to 1)"}, HIGHER)),
    "less_exploration": _ArmClaim(
        "GPT-4o falls short in depth of exploration",
        gap_in({"skill_exploring": "exploring skill"}, LOWER),
        about_questions=True,
        caveat=_PROXY,
    ),
    "less_personalization": _ArmClaim(
        "GPT-4o falls short in personalization",
        gap_in({"skill_personalizing": "personalizing skill"}, LOWER),
        caveat=_PROXY,
    ),
}
_PROMPT_CLAIMS = {
    "hill_gain": "A Hill chain-of-thought prompt adds 0.03 points",
    "hill_closes_gap": "That prompt closes the gap to humans (delta −0.014)",
}
_CLAIM_COLUMNS = ["id", "claim", "verdict", "tested_on", "finding", "other_arms"]


def judge_claims(
    data: Dataset,
    comparisons: pd.DataFrame,
    arms: Arms,
    metrics: Mapping[str, Any],
    prompting: Sequence[Mapping[str, Any]] = (),
    atlas: StudyAtlas | None = None,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row per claim, and a row per finding behind them.

    The verdict on a claim about GPT-4o comes from `arms.main`; the other arms are counted beside it.
    """
    claims, evidence = [], []
    for id, claim in _ARM_CLAIMS.items():
        by_arm = {
            (row["a"], row["b"]): judge_findings(claim.test(data, row))
            for row in comparisons.to_dict("records")
            if not (claim.about_questions and row["b"] in arms.told_to_ask)
        }
        evidence += [found.assign(id=id, tested_on=arms.label(pair)) for pair, found in by_arm.items()]
        row = _claim_row(id, claim.text, arms.label(arms.main), by_arm.pop(arms.main), claim.caveat)
        claims.append(row | {"other_arms": _tally(overall(found["verdict"]) for found in by_arm.values())})
    for id, (text, basis, findings) in _other_claims(data, metrics).items():
        found = judge_findings(findings)
        evidence.append(found.assign(id=id, tested_on=basis))
        claims.append(_claim_row(id, text, basis, found))
    for id, (text, caveat, by_basis) in ({} if atlas is None or atlas.cells.empty else _atlas_claims(atlas)).items():
        judged = {basis: judge_findings(findings) for basis, findings in by_basis.items()}
        evidence += [found.assign(id=id, tested_on=basis) for basis, found in judged.items()]
        first, *others = judged
        rest = "; ".join(f"{basis}: {overall(judged[basis]['verdict'])}" for basis in others)
        claims.append(_claim_row(id, text, first, judged[first], caveat) | {"other_arms": rest})
    claims += _prompt_rows(prompting)
    table = pd.concat(evidence, ignore_index=True)
    leading = ["id", "tested_on"]
    return pd.DataFrame(claims, columns=_CLAIM_COLUMNS).fillna(""), table[[*leading, *table.columns.drop(leading)]]


def _other_claims(data: Dataset, metrics: Mapping[str, Any]) -> dict[str, tuple[str, str, Iterable[Finding]]]:
    ratings, throughout = "ESConv's observed ratings", (LOWER, LOWER, LOWER)
    return {
        "questions_by_stage": (
            "Questions help in exploration and hurt later",
            ratings,
            rating_slopes(data, HUMANS, "question_rate", "question rate", (HIGHER, LOWER, LOWER)),
        ),
        "negation_and_he_she_hurt": (
            "Negation and he/she words hurt throughout",
            ratings,
            chain(
                rating_slopes(data, HUMANS, "negation", "negation", throughout),
                rating_slopes(data, HUMANS, "pronoun_he_she", "he/she", throughout),
            ),
        ),
        "xgboost_best": ("XGBoost beats ridge, forest and SVR", "the model's held-out folds", baseline_leads(metrics)),
    }


def _atlas_claims(atlas: StudyAtlas) -> dict[str, tuple[str, str, dict[str, Iterable[Finding]]]]:
    """The claims about cues, beyond ESConv. The first basis of each decides it.

    The paper's ratings are the recipients'. A lone exchange is the opening of a conversation, so it is exploration.
    """
    cells, pooled, single = atlas.cells, atlas.pooled, atlas.corpora[atlas.corpora["single_exchanges"]]
    harmful = {"negation": "negation", "pronoun_he_she": "he/she"}
    by_raters: dict[str, Iterable[Finding]] = {
        f"{raters}, pooled": atlas_findings(pooled[pooled["raters"] == raters], harmful, LOWER) for raters in RATERS
    }
    claims = {"negation_and_he_she_hurt_in_atlas": ("Negation and he/she words hurt, across corpora", "", by_raters)}
    if len(single):
        questions = chain.from_iterable(
            atlas_findings(cells[cells["title"] == title], {"question_rate": f"question rate in {title}"}, HIGHER)
            for title in single["title"]
        )
        text = "Questions help at the opening, across corpora"
        claims["questions_help_in_atlas"] = (text, _BUILT_IN, {"the corpora of single exchanges": questions})
    return claims


def judge_findings(findings: Iterable[Finding]) -> pd.DataFrame:
    """The findings of one claim on one arm, each with a verdict after Holm's correction among them."""
    frame = pd.DataFrame([asdict(each) for each in findings], columns=list(Finding.__dataclass_fields__))
    frame = frame.astype(dict.fromkeys(("value", "low", "high", "p"), float))
    frame["p_holm"] = holm(frame["p"])
    clear = np.where(frame["p"].notna(), frame["p_holm"] < ALPHA, frame["low"] * frame["high"] > 0)
    cases = np.array([frame["low"].isna(), ~clear, frame["value"] * frame["expected"] > 0])
    return frame.assign(verdict=np.select(cases, np.array([NOT_TESTED, INCONCLUSIVE, SUPPORTED]), CONTRADICTED))


def overall(verdicts: Iterable[str]) -> str:
    """A claim is supported only if every part of it is."""
    found = set(verdicts)
    if CONTRADICTED in found:
        return "mixed" if SUPPORTED in found else CONTRADICTED
    if SUPPORTED in found:
        return SUPPORTED if len(found) == 1 else "partly supported"
    return INCONCLUSIVE if INCONCLUSIVE in found else NOT_TESTED


def _tally(verdicts: Iterable[str]) -> str:
    return ", ".join(f"{count} {verdict}" for verdict, count in pd.Series(list(verdicts)).value_counts().items())


def _claim_row(id: str, text: str, basis: str, found: pd.DataFrame, caveat: str = "") -> dict[str, str]:
    if len(found) > 3:
        finding = f"Of {len(found)} parts: {_tally(found['verdict'])}"
    else:
        finding = "; ".join(_stated(row) for row in found.to_dict("records"))
    if len(found) == 1 and found["note"].iloc[0]:
        finding += f". {found['note'].iloc[0]}"
    sentence = f"{finding[0].upper()}{finding[1:]}. {caveat}".strip()
    return {"id": id, "claim": text, "verdict": overall(found["verdict"]), "tested_on": basis, "finding": sentence}


def _stated(row: Mapping[Any, Any]) -> str:
    if row["verdict"] == NOT_TESTED:
        return f"{row['measure']} not measured"
    value, low, high = (number(row[name], "+.3f") for name in ("value", "low", "high"))
    return f"{row['measure']} {value} [{low}, {high}]"


def _prompt_rows(prompting: Sequence[Mapping[str, Any]]) -> list[dict[str, str]]:
    found = {each["claim"]: each for each in prompting}
    untested = {"verdict": NOT_TESTED, "finding": "It needs an LLM to prompt: add --llm NAME --endpoint URL."}
    return [
        {"id": id, "claim": text, "tested_on": "the prompting experiment" if id in found else ""}
        | {name: found.get(id, untested)[name] for name in ("verdict", "finding")}
        for id, text in _PROMPT_CLAIMS.items()
    ]
