"""The first screen: who scored higher, by how much, how sure, why, and what to distrust."""

import pandas as pd

from feedback_model.analysis.comparison.contrast import REPLIES, UNPAIRED
from feedback_model.analysis.findings import Findings
from feedback_model.report.render.cells import count, number
from feedback_model.report.standard import wording
from feedback_model.report.standard.wording import SIGNED, Row, listed

# What fits on one screen.
_PAIRS, _FLAGGED = 3, 4
# A matched gap from a smaller share of a system's replies says little about that system.
_THIN_MATCH = 0.5


def _one_or_list(items: list[str]) -> str | list[str]:
    return items[0] if len(items) == 1 else items


def _accuracy(findings: Findings) -> str:
    metrics = findings.model.metrics
    if metrics.get("beats_constant") is False:
        return "This model did not beat a constant on held-out ratings, so its scores may mean nothing."
    overall = (row for row in metrics.get("accuracy", []) if (row["predictor"], row["subset"]) == ("model", "overall"))
    r = next((row["value"] for row in overall if row["metric"] == "pearson"), None)
    held_out = "" if r is None else f" (held-out r = {number(r, '.2f')})"
    return f"Scores are predictions{held_out}, not ratings."


def _flags(findings: Findings) -> str:
    flagged = findings.systems.sort_values("flagged_share", ascending=False, kind="stable").head(_FLAGGED)
    if not flagged["flagged_share"].any():
        return ""
    shares = [f"{row.flagged_share:.1%} for {row.system}" for row in flagged.itertuples() if row.flagged_share]
    text = f"Flagged {'replies' if findings.model.level == 'reply' else 'conversations'}: {listed(shares)}."
    if len(findings.unflagged) == 1 and findings.unflagged["mean_difference"].notna().all():
        (without,) = findings.unflagged.to_dict("records")
        return f"{text} Without them the gap is {wording.gap_with_span(without)}."
    return text


def _designs(findings: Findings) -> list[str]:
    rows = findings.comparisons
    rows = rows[rows["a"] == rows["a"].iloc[0]] if len(rows) else rows
    designs = set(rows.get("design", []))
    cautions = [wording.SUBSTITUTION] if REPLIES in designs else []
    if UNPAIRED in designs or findings.references:
        least = findings.overlap["overlap"].min() if len(findings.overlap) else float("nan")
        overlap = (
            ""
            if pd.isna(least)
            else f" Their overlap is {least:.0%}{' in the least alike pair' * (len(findings.overlap) > 1)}."
        )
        cautions.append(f"Unpaired: {wording.CONFOUNDED}.{overlap}")
    if len(rows) and (rows["small"] & rows["p"].notna()).any():
        cautions.append("The sample is small: under ten independent conversations or groups on a side.")
    return cautions


def _distrust(findings: Findings, reasons: list[str]) -> list[str]:
    failed = [f"{failures:,} from {system}" for system, failures in findings.failed.items() if failures]
    cautions = [
        *_designs(findings),
        f"{_accuracy(findings)} {findings.transfer}",
        _flags(findings),
        f"Failed replies are left out, which may flatter a system: {listed(failed)}." if failed else "",
        wording.explain_marks(reasons),
    ]
    return [caution for caution in cautions if caution]


def _alone(findings: Findings) -> dict[str, str | list[str]]:
    system = findings.systems.iloc[0]
    low, high = findings.model.scale
    top = wording.marked(findings.importance, findings).groupby("part", sort=False).head(2)
    reasons = [
        f"{part}: {listed([f'“{label}”' for label in cues['label']])}."
        for part, cues in top.groupby("part", sort=False)
    ]
    return {
        "Who scored higher": "There is nothing to compare with: one system, and no reference profile in this model.",
        "The score": f"{system['system']} scored {number(system['mean'], '.2f')} on a scale from {low:g} to {high:g}.",
        "How sure": "There is no interval: it needs at least two independent conversations."
        if pd.isna(system["low"])
        else f"95% interval {wording.span(system, '.2f')}, from {count(system['conversations'], 'conversation')}.",
        "Why": f"The cues that weigh most. {' '.join(reasons)}",
        "What to distrust": _distrust(findings, reasons),
    }


def _leading_pairs(findings: Findings) -> list[tuple[Row, pd.DataFrame, pd.DataFrame]]:
    """For each pair with the first system, its statistics, the split of its gap and its cues' differences."""
    if findings.references:
        return [(it.headline, it.gap, it.cues) for it in findings.references.values()]
    rows = findings.comparisons.to_dict("records")
    gaps, cues = (frame.groupby(["a", "b"]) for frame in (findings.gaps, findings.cue_differences))
    keyed = {(row["a"], row["b"]): row for row in rows if row["a"] == rows[0]["a"]}
    return [(row, gaps.get_group(key), cues.get_group(key)) for key, row in keyed.items() if key in gaps.groups]


def _size(findings: Findings, row: Row) -> str:
    text = wording.how_much(row)
    if findings.references:
        same = number(row["difference_at_same_positions"], SIGNED)
        positions = f" At the same positions in a conversation: {same}." * (findings.model.level == "reply")
        return f"{text} That is above {row['percentile']:.0f}% of the reference’s conversations.{positions}"
    matched, *others = findings.matched.to_dict("records")
    if others or pd.isna(matched["mean_difference"]):
        return text
    share = min(matched["matched_share_a"], matched["matched_share_b"])
    thin = f", from only {share:.0%} of one side" if share < _THIN_MATCH else ""
    return f"{text} At matched reply length and position: {wording.gap_with_span(matched)}{thin}."


def first_screen(findings: Findings) -> dict[str, str | list[str]]:
    """Of many systems it shows those against the first; the comparisons section has every pair."""
    if findings.comparisons.empty and not findings.references:
        return _alone(findings)
    leading = _leading_pairs(findings)
    pairs = leading[:_PAIRS]
    rows = [row for row, _, _ in pairs]
    certainty = [wording.how_sure(row) for row in rows]
    if len(pairs) == 1:
        reasons = wording.why(*pairs[0][1:], findings)
    else:
        names = [f"Against {row['a']}" if findings.references else row["b"] for row in rows]
        reasons = [
            " ".join([f"{name}.", *wording.why(gap, cues, findings, cues=1)])
            for name, (_, gap, cues) in zip(names, pairs, strict=True)
        ]
        if len(set(certainty)) > 1:
            certainty = [f"{name}: {text}" for name, text in zip(names, certainty, strict=True)]
    sizes = [_size(findings, row) for row in rows]
    if (others := len(findings.comparisons) - len(rows)) > 0:
        sizes.append(f"See Comparisons for {count(others, 'more pair')}.")
    return {
        "Who scored higher": wording.who_leads([row for row, _, _ in leading]),
        "By how much": _one_or_list(sizes),
        "How sure": _one_or_list(list(dict.fromkeys(certainty))),
        "Why": _one_or_list(reasons),
        "What to distrust": _distrust(findings, reasons),
    }
