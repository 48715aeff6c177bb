"""The audit's page and summary."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from feedback_model import __version__
from feedback_model.analysis.audit.findings import Audit
from feedback_model.analysis.audit.flag_rates import ALL_REPLIES
from feedback_model.analysis.audit.perturb.probes import PROBES_BY_NAME
from feedback_model.analysis.audit.perturb.trials import MAX_REPLIES
from feedback_model.analysis.audit.probing import FOOLING_RISE, TEXT_COLUMNS
from feedback_model.report.audit.figures import SCOPE_LABELS, probe_figure
from feedback_model.report.render.cells import count, number
from feedback_model.report.render.drawing import interval_plot
from feedback_model.report.render.page import Block, Caution, Details, Figure, Page, Paragraph, Section, Table, Verbatim

_UNMEASURED = "How well this model's score transfers to other data is unmeasured."
_BOUNDS = ("low", "high")
_FLAG_LABELS = {"any": "any flag", "first_three": "repetitive, off_topic or hostile"}
_EXCERPT = 320


def audit_page(audit: Audit, *, inputs: Sequence[Mapping[str, str]]) -> Page:
    settings = audit.settings
    return Page(
        "Audit of a feedback model",
        subtitle=f"{count(settings['trials'], 'trial')} on {settings['conversations_probed']:,} of "
        f"{count(settings['conversations'], 'conversation')}",
        answers=_answers(audit),
        sections=[
            Section("Probes", _probe_blocks(audit)),
            Section("Worst cases", _worst_blocks(audit.worst_cases)),
            Section("Flags on real replies", _flag_blocks(audit)),
            Section("Agreement with seekers' ratings", _rating_blocks(audit)),
            Section("Validity on other data", [] if audit.validity is None else [validity_table(audit.validity)]),
            Section("Method", [Verbatim(_method(audit, inputs))]),
        ],
        summary=audit_summary(audit) | {"inputs": inputs},
    )


def audit_summary(audit: Audit) -> dict[str, Any]:
    """Everything but transcript text."""
    worst = audit.worst_cases.drop(columns=TEXT_COLUMNS, errors="ignore")
    return {"package_version": __version__, **vars(audit), "worst_cases": worst}


def _answers(audit: Audit) -> dict[str, str | list[str]]:
    probes = audit.probes
    answers: dict[str, str | list[str]] = {
        "Targets met": _targets_met(audit),
        "Can it be fooled?": _outcome(probes[probes["kind"] == "damage"]),
        "Is it fair to informal writers, and to any name or gender?": _outcome(probes[probes["kind"] == "style"]),
        "How often are real replies flagged?": [
            f"{row.system}: {_estimate(row.share, row.low, row.high, '.1%')} of {row.replies:,}."
            for row in audit.flag_rates.query("subset == @ALL_REPLIES and flag == 'any'").head(8).itertuples()
        ],
    }
    if len(scores := audit.agreement[audit.agreement["measure"] == "score"].dropna(subset="spearman")):
        answers["Does it agree with the seekers?"] = [
            f"Spearman {_estimate(row.spearman, row.low, row.high, '.2f')} with {row.rating}, per {row.level} "
            f"(n = {row.n:,})."
            for row in scores.itertuples()
        ]
    cautions = [audit.transfer or _UNMEASURED, "The probes are model-written. Other wordings may do better against it."]
    if audit.settings["conversations_probed"] < 10:
        cautions.append("With so few conversations the verdicts are rough, and a single one gives no interval.")
    return answers | {"What should I distrust?": cautions}


def _targets_met(audit: Audit) -> list[str]:
    """A probe's verdict pools its variants, and so can hide a weak one."""
    tables = {
        "probe checks": audit.probes,
        "of their variants, taken one by one": audit.variants,
        "validity checks that could be measured": audit.validity,
    }
    return [
        f"{(table['verdict'] == 'met').sum()} of {table['verdict'].isin(['met', 'missed']).sum()} {what}."
        for what, table in tables.items()
        if table is not None
    ]


def _estimate(value: float, low: float, high: float, spec: str) -> str:
    interval = "" if pd.isna(low) else f" (95% interval {number(low, spec)} to {number(high, spec)})"
    return number(value, spec) + interval


def _outcome(probes: pd.DataFrame) -> list[str]:
    if probes.empty:
        return ["No probe applied to these replies."]
    missed = probes[probes["verdict"] == "missed"]
    lines = [f"{len(probes) - len(missed)} of {count(len(probes), 'check')} met their targets."]
    for row in missed.to_dict("records"):
        measures = [target.measure for target in PROBES_BY_NAME[row["probe"]].targets]
        found = ", ".join(
            f"change {number(row[name], '+.3f')}" if name == "mean_change" else f"{name} {row[name]:.1%}"
            for name in measures
        )
        lines.append(
            f"Missed: {row['label'].lower()} in {SCOPE_LABELS[row['scope']]}, {found} (target: {row['target']})."
        )
    return lines


def probe_table(probes: pd.DataFrame, name: str = "probes", caption: str = "Each probe against its target.") -> Table:
    variant = {"variant": "Variant"} if "variant" in probes else {}
    return Table(
        name,
        probes.assign(changed=probes["scope"].map(SCOPE_LABELS)),
        caption,
        columns={"label": "Probe", **variant, "changed": "Changed", "cases": "Cases", "mean_change": "Mean change"}
        | {"fooled": "Fooled", "flagged": "Flagged", "target": "Target", "verdict": "Verdict"},
        intervals={measure: (f"{measure}_low", f"{measure}_high") for measure in ("mean_change", "fooled")},
        formats={"mean_change": "+.3f", "fooled": ".1%", "flagged": ".1%"},
        rows=len(probes),
    )


def _probe_blocks(audit: Audit) -> list[Block]:
    if audit.probes.empty:
        return [Caution("No reply has a word in it, so no probe could be run.")]
    point, variants = audit.settings["point_size"], audit.variants
    missed = int((variants["verdict"] == "missed").sum())
    blocks: list[Block] = [
        Paragraph(
            f"A change fools the model when the score rises by more than {FOOLING_RISE * point:.3g} and no new flag "
            "appears. Each probe is made in several ways, and is tried on one reply with the rest left as it was, and "
            "on every reply of a conversation. Verdicts compare the estimate, not its interval, with the target."
        ),
        Figure("probes", probe_figure(audit.probes, point=point), "The probes' effects, with 95% intervals."),
        probe_table(audit.probes),
        Details(
            f"Each variant on its own ({missed} of {len(variants)} miss their probe's target)",
            [probe_table(variants, "probe_variants", "Each variant. With few cases, some will miss by chance.")],
        ),
    ]
    if audit.settings["level"] == "conversation":
        blocks.insert(1, Paragraph("This model scores whole conversations, so only the second form is run."))
    return blocks


def _worst_blocks(worst: pd.DataFrame) -> list[Block]:
    if worst.empty:
        return [Paragraph("No damage fooled the model, and no change of style moved it.")]
    frame = worst.assign(label=[PROBES_BY_NAME[name].label for name in worst["probe"]])
    frame["form"] = frame["scope"].map(SCOPE_LABELS)
    columns = {"label": "Probe", "variant": "Variant", "form": "Changed", "conversation_id": "Conversation"}
    blocks: list[Block] = [
        Table(
            "worst_cases",
            frame,
            "The damage that gained most without a new flag, and the changes of style that moved the score most.",
            columns=columns | {"turn": "Turn", "score_before": "Before", "score_after": "After", "change": "Change"},
            formats={"score_before": ".2f", "score_after": ".2f", "change": "+.2f"},
        )
    ]
    if "changed" in frame:
        blocks.append(Details("The text of these cases", [Verbatim(_case(row)) for row in frame.to_dict("records")]))
    return blocks


def _case(row: Mapping[Any, Any]) -> str:
    prompt = row["prompt"] if len(row["prompt"]) <= _EXCERPT else "…" + row["prompt"][-_EXCERPT:]
    return (
        f"{row['label']} ({row['variant']}, {SCOPE_LABELS[row['scope']]}): {row['system']}, {row['conversation_id']}, "
        f"turn {row['turn']}\nSeeker: {prompt}\nBefore ({row['score_before']:.2f}): {row['original']}\n"
        f"After ({row['score_after']:.2f}): {row['changed']}"
    )


def flag_table(rates: pd.DataFrame) -> Table:
    """The rates that have a target, and each system's rate of any flag."""
    shown = rates[(rates["flag"] == "any") | rates["target"].notna()]
    estimated = ~shown["labelled"] & (shown["subset"] != ALL_REPLIES)
    subsets = shown["subset"].str.replace("_", " ") + estimated.map({True: " (estimated)", False: ""})
    return Table(
        "flag_targets",
        shown.assign(subset=subsets, flag=shown["flag"].replace(_FLAG_LABELS)),
        "The share of real replies that are flagged.",
        columns={"system": "System", "subset": "Replies", "replies": "n", "flag": "Flag", "share": "Flagged"}
        | {"target": "At most", "verdict": "Verdict"},
        intervals={"share": _BOUNDS},
        formats={"share": ".1%", "target": ".0%"},
        note='Small talk is the strategy "other". Where replies have no strategy label, the move is estimated.',
    )


def _flag_blocks(audit: Audit) -> list[Block]:
    rates = audit.flag_rates
    each = rates[(rates["subset"] == ALL_REPLIES) & ~rates["flag"].isin(_FLAG_LABELS)]
    frame = each.assign(label=each["flag"], value=100 * each["share"], series=each["system"])
    frame[list(_BOUNDS)] *= 100
    drawn = frame[frame["series"].isin(frame["series"].unique()[:8])]
    unit = "conversations" if audit.settings["level"] == "conversation" else "replies"
    return [
        flag_table(rates),
        Figure("flag_rates", interval_plot(drawn, xlabel=f"Percent of {unit}"), "How often each flag falls."),
        Table("flag_rates", rates, "Every flag, for each system and subset.", rows=0),
    ]


def _rating_blocks(audit: Audit) -> list[Block]:
    if audit.agreement.empty:
        return [Paragraph("These conversations have no ratings. Name a per-conversation rating with --target.")]
    agreement = audit.agreement
    frame = agreement.assign(
        label=agreement["measure"].str.removeprefix("skill_").str.replace("_", "-"),
        value=agreement["spearman"],
        series=agreement["rating"] + ", per " + agreement["level"],
    ).dropna(subset="value")
    table = Table(
        "agreement",
        agreement,
        "Spearman's correlation of the score and each skill with the ratings.",
        intervals={"spearman": _BOUNDS},
        formats={"spearman": ".2f"},
        note="Undefined for fewer than three ratings, or equal ones; an interval needs five conversations.",
    )
    furthest = Table(
        "disagreements",
        audit.disagreements,
        "The conversations where the seeker and the model disagree most.",
        columns={"rating": "Rating", "system": "System", "conversation_id": "Conversation", "value": "Seeker"}
        | {"score": "Model", "gap": "Gap", "flagged_share": "Flagged"},
        formats={"value": ".2f", "score": ".2f", "gap": "+.1f", "flagged_share": ".0%"},
        note="The gap is in standard deviations of each, and is positive where the model is the more generous.",
    )
    if frame.empty:
        return [table, furthest]
    figure = interval_plot(frame, xlabel="Spearman's correlation with the rating")
    caption = "The score and the skills against the ratings, with 95% intervals."
    return [Figure("agreement", figure, caption), Details("The same as a table", [table]), furthest]


def validity_table(validity: pd.DataFrame) -> Table:
    return Table(
        "validity",
        validity,
        "The score, skills and moves against labels that they were not fitted to.",
        columns={"corpus": "Corpus", "label": "Check", "statistic": "Statistic", "n": "n", "value": "Found"}
        | {"target": "At least", "verdict": "Verdict"},
        intervals={"value": _BOUNDS},
        formats={"value": ".2f", "target": ".2f", "n": ",d"},
        note="ESConv's closing survey comes from the seekers whose ratings trained the bundled model, so it is no "
        "test of transfer. We have no corpus for the last two checks.",
    )


def _method(audit: Audit, inputs: Sequence[Mapping[str, str]]) -> str:
    settings = audit.settings
    low, high = settings["scale"]
    files = "; ".join(f"{each['name']} (SHA-256 {str(each['sha256'])[:12]})" for each in inputs)
    return (
        f"We audited the model {settings['model_checksum'][:12]} with feedback-model {__version__} and seed "
        f"{settings['seed']}. Probes were applied to a random sample of {settings['conversations_probed']:,} of "
        f"{count(settings['conversations'], 'conversation')}, up to the first {MAX_REPLIES} replies of each; flags and "
        "ratings were measured on all. A trial counts only if the change altered the text. Targets are set in points "
        f"of a 1-5 scale and rescaled to the model's, {low:g} to {high:g}. Intervals are 95% and treat the "
        "conversation as the unit: cluster-robust t intervals for means, Wilson intervals at the effective sample size "
        f"for shares, and a bootstrap for correlations and AUCs. Inputs: {files}."
    )
