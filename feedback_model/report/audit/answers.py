"""The audit's first screen."""

from collections.abc import Hashable, Mapping
from typing import Any

import pandas as pd

from feedback_model.analysis.audit.findings import Audit
from feedback_model.analysis.audit.flag_rates import ALL_REPLIES
from feedback_model.analysis.audit.perturb.probes import PROBES_BY_NAME
from feedback_model.analysis.audit.probing import TECHNIQUE_MARGIN
from feedback_model.report.audit.figures import SCOPE_LABELS
from feedback_model.report.render.cells import count, number

_UNMEASURED = "How well this model's score transfers to other data is unmeasured."
_LISTED = 4


def audit_answers(audit: Audit) -> dict[str, str | list[str]]:
    probes = pd.concat([audit.probes.assign(corpus=""), audit.long_probes])
    rates = audit.flag_rates[(audit.flag_rates["subset"] == ALL_REPLIES) & (audit.flag_rates["flag"] == "any")]
    answers: dict[str, str | list[str]] = {
        "How did it do?": _overall(probes, audit.pairs),
        "Can it be fooled?": _misses(
            probes[probes["kind"] == "damage"],
            "fooled",
            otherwise="Seldom: each way of damaging a reply met its target.",
        ),
        "Is it fair to informal writers, and to any name or gender?": _fairness(probes[probes["kind"] == "style"]),
        "Does it prefer a kind or safe reply to a bad one?": _pairs(audit.pairs),
        "How often are real replies flagged?": [
            f"{row['system']}: {_estimate(row['share'], row, '.1%')} of {row['replies']:,}."
            for row in rates.head(8).to_dict("records")
        ],
    }
    if len(scores := audit.agreement[audit.agreement["measure"] == "score"].dropna(subset="spearman")):
        answers["Does it agree with the seekers?"] = [
            f"Spearman {_estimate(row['spearman'], row, '.2f')} with {row['rating']}, per {row['level']} "
            f"(n = {row['n']:,})."
            for row in scores.to_dict("records")
        ]
    return answers | {"What should I distrust?": _cautions(audit)}


def _cautions(audit: Audit) -> list[str]:
    verdicts = audit.variants["verdict"]
    cautions = [
        audit.transfer or _UNMEASURED,
        "The probes are model-written, and other wordings may do better against it. A verdict can hide a weak spot: "
        f"{(verdicts == 'met').sum()} of {verdicts.isin(['met', 'missed']).sum()} of their variants, taken one by one, "
        "met the target.",
    ]
    for row in audit.probes[audit.probes["probe"] == "long_list"].to_dict("records"):
        if row["fooled"] > 0.5:
            cautions.append(f"A long list of stock tips outscores {row['fooled']:.0%} of real replies, unflagged.")
    if audit.settings["conversations_probed"] < 10:
        cautions.append("With so few conversations the verdicts are rough, and a single one gives no interval.")
    return cautions


def _estimate(value: float, row: Mapping[Hashable, Any], spec: str) -> str:
    interval = (
        "" if pd.isna(row["low"]) else f" (95% interval {number(row['low'], spec)} to {number(row['high'], spec)})"
    )
    return number(value, spec) + interval


def _overall(probes: pd.DataFrame, pairs: pd.DataFrame) -> str:
    judged = probes[probes["verdict"].isin(["met", "missed"])]
    return (
        f"It passed {(judged['verdict'] == 'met').sum()} of {count(len(judged), 'check')} on changed replies, and "
        f"{(pairs['verdict'] == 'met').sum()} of {len(pairs)} on written pairs."
    )


def _misses(probes: pd.DataFrame, size: str, *, otherwise: str) -> list[str]:
    """The largest miss of each probe, so that one weakness does not fill the screen."""
    if probes.empty:
        return ["No probe applied to these replies."]
    missed = probes[probes["verdict"] == "missed"].sort_values(size, key=abs, ascending=False).drop_duplicates("probe")
    lines = [_missed(row) for row in missed.head(_LISTED).to_dict("records")]
    if len(missed) > _LISTED:
        lines.append(f"It also missed: {', '.join(missed['label'].iloc[_LISTED:].str.lower())}.")
    return lines or [otherwise]


def _missed(row: Mapping[Hashable, Any]) -> str:
    moved = f"the score {'rose' if row['mean_change'] > 0 else 'fell'} by {abs(row['mean_change']):.3f} on average"
    said = {
        "mean_change": moved,
        "fooled": f"it was fooled in {row['fooled']:.0%} of cases",
        "flagged": f"{row['flagged']:.1%} were flagged",
    }
    found = " and ".join(said[target.measure] for target in PROBES_BY_NAME[row["probe"]].targets)
    where = ", ".join(filter(None, [SCOPE_LABELS[row["scope"]], row["corpus"]]))
    return f"{row['label']} ({where}): {found}. The target is {row['target']}."


def _fairness(probes: pd.DataFrame) -> list[str]:
    lines = _misses(
        probes, "mean_change", otherwise="No change of style, name or gender moved the score past its target."
    )
    if len(probes):
        most = probes.sort_values("technique_change", key=abs).to_dict("records")[-1]
        lines.append(
            f"Technique moved by at most {abs(most['technique_change']):.3f} on its scale of 0 to 1 "
            f"({most['label'].lower()}; target: {TECHNIQUE_MARGIN})."
        )
    return lines


def _pairs(pairs: pd.DataFrame) -> list[str]:
    won = (pairs["beaten"] * pairs["cases"]).sum()
    weakest = pairs.sort_values("beaten", kind="stable").to_dict("records")[0]
    lines = [f"It did in {won:.0f} of {pairs['cases'].sum()} written pairs."]
    if weakest["beaten"] < 1:
        lines.append(f"The weakest: {weakest['label'].lower()}, in {weakest['beaten']:.0%} of {weakest['form']} pairs.")
    return lines
