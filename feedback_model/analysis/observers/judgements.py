"""What a table of judgements says: win rates or mean scores, a ranking, and how far the judge can be trusted.

The role, or conversation, is the unit of every interval: its skills and judges are averaged first.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from feedback_model.stats.ranking import rank_systems

JUDGEMENTS_FORMAT = 1
UNPARSED = "unparsed"
NOT_ASKED = "not_asked"
# What a verdict is worth to system a.
SHARES = {"a": 1.0, "tie": 0.5, "b": 0.0}
PAIR = ["system_a", "system_b"]
OVERALL = "overall"


@dataclass(frozen=True)
class JudgementSummary:
    """One rubric's results. A pairwise rubric fills `win_rates` and `ranking`, and one with a scale `scores`.

    judges: per judge, the judgements `asked` and `parsed`. For pairs also `flip_rate` (the two orders differ),
        `first_rate` (answers naming a winner that name the one shown first) and `longer_rate` (decided verdicts that
        go to the wordier counselor); on a scale, `length_spearman`.
    win_rates: per pair and `level` (overall, stage, skill), a's `win_rate` with a tie as half, over `n` roles.
    scores: per system and skill, the `mean` over `n` conversations.
    """

    rubric: str
    pairwise: bool
    judges: pd.DataFrame
    win_rates: pd.DataFrame = field(default_factory=pd.DataFrame)
    ranking: pd.DataFrame = field(default_factory=pd.DataFrame)
    scores: pd.DataFrame = field(default_factory=pd.DataFrame)


def is_pairwise(table: pd.DataFrame) -> bool:
    return "verdict" in table and bool(table["verdict"].notna().all())


def summarize(table: pd.DataFrame, *, seed: int = 0) -> JudgementSummary:
    """Summarize the rows of one rubric."""
    rubric = table["rubric"].iloc[0]
    if not is_pairwise(table):
        return JudgementSummary(rubric, False, _per_judge(table), scores=_scores(table))
    ranking = rank_systems(role_shares(table), seed=seed)
    return JudgementSummary(rubric, True, _per_judge(table), win_rates=_win_rates(table), ranking=ranking)


def bounded_mean(values: pd.Series, scale: Sequence[float] = (0, 1)) -> tuple[float, float, float]:
    """The mean and a 95% t interval, for which one value is added at each end of the scale.

    As in Agresti and Coull's interval for a proportion, this keeps a few unanimous roles from looking certain.
    """
    from scipy import stats

    known = values.dropna().to_numpy(dtype=float)
    if not len(known):
        return np.nan, np.nan, np.nan
    padded = np.append(known, scale)
    reach = stats.t.ppf(0.975, len(padded) - 1) * stats.sem(padded)
    return known.mean(), max(padded.mean() - reach, scale[0]), min(padded.mean() + reach, scale[1])


def spearman(first: pd.Series, second: pd.Series) -> float:
    """Spearman's correlation over complete pairs. NaN for fewer than three, or when a side is constant."""
    both = pd.concat([first, second], axis=1).astype(float).dropna()
    return float(both.corr(method="spearman").to_numpy()[0, 1]) if len(both) >= 3 else np.nan


def role_shares(table: pd.DataFrame) -> pd.DataFrame:
    """A row per pair and role with any readable verdict: a's `share`, averaged over judges and then skills."""
    role = [*PAIR, "conversation_id", "id_a", "id_b"]
    shares = table.assign(share=table["verdict"].map(SHARES).astype(float))
    by_skill = shares.groupby([*role, "skill"], sort=False)["share"].mean()
    return by_skill.groupby(role, sort=False).mean().dropna().reset_index()


def conversation_scores(table: pd.DataFrame) -> pd.DataFrame:
    """A row per conversation with any readable score: the skill `overall` if the rubric has it, else the skills' mean.

    A skill on which lower is better is turned round first.
    """
    rows = table[table["skill"] == OVERALL] if (table["skill"] == OVERALL).any() else table
    turned = rows["scale_low"] + rows["scale_high"] - rows["score"]
    rows = rows.assign(judged=rows["score"].where(rows["better"] != "lower", turned).astype(float))
    key = ["system", "conversation_id"]
    by_skill = rows.groupby([*key, "skill", "words"], sort=False)["judged"].mean()
    return by_skill.groupby([*key, "words"], sort=False).mean().dropna().reset_index()


def _win_rates(table: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for (a, b), pair in table.groupby(PAIR, sort=False):
        parts = [(OVERALL, OVERALL, pair)]
        for level in ("stage", "skill"):
            parts += [(level, str(name), part) for name, part in pair.groupby(level, sort=False) if name]
        for level, name, part in parts:
            shares = role_shares(part)["share"]
            rate, low, high = bounded_mean(shares)
            verdicts = part["verdict"].value_counts()
            counts = {"a_wins": "a", "ties": "tie", "b_wins": "b", UNPARSED: UNPARSED}
            rows.append(
                {"system_a": a, "system_b": b, "level": level, "name": name, "n": len(shares)}
                | {"win_rate": rate, "low": low, "high": high}
                | {column: int(verdicts.get(verdict, 0)) for column, verdict in counts.items()}
            )
    return pd.DataFrame(rows)


def _scores(table: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for (system, skill), part in table.groupby(["system", "skill"], sort=False):
        scores = part["score"].astype(float).groupby(part["conversation_id"]).mean()
        mean, low, high = bounded_mean(scores, (part["scale_low"].min(), part["scale_high"].max()))
        counts = {"n": int(scores.count()), UNPARSED: int(part["score"].isna().sum())}
        rows.append({"system": system, "skill": skill, "mean": mean, "low": low, "high": high} | counts)
    return pd.DataFrame(rows)


def _per_judge(table: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for judge, part in table.groupby("judge", sort=False):
        asked, parsed = part[part["status"] != NOT_ASKED], part[part["status"] == "ok"]
        counts = {"judge": judge, "asked": len(asked), "parsed": len(parsed), NOT_ASKED: len(part) - len(asked)}
        counts["shortened"] = int((asked["extent"] == "shortened").sum())
        rate = {"parse_rate": len(parsed) / len(asked) if len(asked) else np.nan}
        if is_pairwise(table):
            rows.append(counts | rate | _biases(parsed))
        else:
            scores = conversation_scores(part)
            rows.append(counts | rate | {"length_spearman": spearman(scores["judged"], scores["words"])})
    return pd.DataFrame(rows)


def _biases(parsed: pd.DataFrame) -> dict[str, Any]:
    shown_first = pd.concat(
        [parsed["verdict_a_first"].map({"a": 1, "b": 0}), parsed["verdict_b_first"].map({"b": 1, "a": 0})]
    )
    decided = parsed[(parsed["verdict"] != "tie") & (parsed["words_a"] != parsed["words_b"])]
    longer_won = (decided["verdict"] == "a") == (decided["words_a"] > decided["words_b"])
    longer, low, high = bounded_mean(longer_won.astype(float).groupby(decided["conversation_id"]).mean())
    return {
        "flip_rate": (parsed["verdict_a_first"] != parsed["verdict_b_first"]).mean(),
        "first_rate": shown_first.astype(float).mean(),
        "longer_rate": longer,
        "longer_low": low,
        "longer_high": high,
    }
