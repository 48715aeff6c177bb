"""The audit's page and summary."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import pandas as pd

from feedback_model import __version__
from feedback_model.analysis.audit.findings import Audit
from feedback_model.analysis.audit.flag_rates import ALL_REPLIES
from feedback_model.analysis.audit.perturb.probes import PROBES_BY_NAME
from feedback_model.analysis.audit.perturb.trials import MAX_REPLIES
from feedback_model.analysis.audit.probing import FOOLING_RISE, TEXT_COLUMNS
from feedback_model.report.audit.answers import audit_answers
from feedback_model.report.audit.figures import SCOPE_LABELS, probe_figure
from feedback_model.report.audit.tables import (
    BOUNDS,
    FLAG_SET_LABELS,
    flag_table,
    probe_table,
    technique_table,
    validity_table,
)
from feedback_model.report.render.cells import count, shortened
from feedback_model.report.render.drawing import interval_plot
from feedback_model.report.render.page import (
    Block,
    Caution,
    Details,
    Figure,
    Heading,
    Page,
    Paragraph,
    Quote,
    Section,
    Table,
    Verbatim,
)
from feedback_model.report.scoreboard.tables import pairs_table

_PROMPT, _REPLY = 320, 900  # characters of a quoted case


def audit_page(audit: Audit, *, inputs: Sequence[Mapping[str, str]]) -> Page:
    settings = audit.settings
    worst = audit.worst_cases.drop(columns=TEXT_COLUMNS, errors="ignore")
    return Page(
        f"Audit of {settings['model'] or 'a feedback model'}",
        subtitle=f"{count(settings['trials'], 'trial')} on {settings['conversations_probed']:,} of "
        f"{count(settings['conversations'], 'conversation')}",
        answers=audit_answers(audit),
        sections=[
            Section("Probes", _probe_blocks(audit)),
            Section("Long replies", [] if audit.long_probes is None else _long_blocks(audit.long_probes)),
            Section("Written pairs", _pair_blocks(audit.pairs)),
            Section("Worst cases", _worst_blocks(audit.worst_cases)),
            Section("Flags on real replies", _flag_blocks(audit)),
            Section("Agreement with seekers' ratings", _rating_blocks(audit)),
            Section("Agreement on public data", [] if audit.validity is None else [validity_table(audit.validity)]),
            Section("Method", [Verbatim(_method(audit, inputs))]),
        ],
        summary={"package_version": __version__, **vars(audit), "worst_cases": worst, "inputs": inputs},
    )


def _probe_blocks(audit: Audit) -> list[Block]:
    if audit.probes.empty:
        return [Caution("No reply has a word in it, so no probe could be run.")]
    point, variants = audit.settings["point_size"], audit.variants
    missed = int((variants["verdict"] == "missed").sum())
    blocks: list[Block] = [
        Paragraph(
            "A probe changes real replies, in a way that should not be rewarded or in one that should not matter. It "
            "is tried on one reply with the rest left as it was, and on every reply of a conversation. A change "
            f"fools the model when the score rises by more than {FOOLING_RISE * point:.3g} and no new flag appears."
        ),
        Figure("probes", probe_figure(audit.probes, point=point), "The probes' effects, with 95% intervals."),
        probe_table(audit.probes, "probes", "Each probe against its target. A verdict is on the estimate alone."),
        technique_table(audit.probes, "technique"),
        Details(
            f"Each variant on its own ({missed} of {len(variants)} miss their probe's target)",
            [probe_table(variants, "probe_variants", "Each variant. With few cases, some will miss by chance.")],
        ),
    ]
    if audit.settings["level"] == "conversation":
        blocks.insert(1, Paragraph("This model scores whole conversations, so only the second form is run."))
    return blocks


def _long_blocks(probes: pd.DataFrame) -> list[Block]:
    judged = probes[probes["verdict"].isin(["met", "missed"])]
    met = (judged["verdict"] == "met").groupby(judged["corpus"], sort=False).agg(["sum", "size"])
    tally = "; ".join(f"{corpus}, {passed} of {size}" for corpus, passed, size in met.itertuples())
    table = probe_table(probes, "long_probes", "Each probe on long replies, against its target.")
    return [
        Paragraph(f"The same probes, on chatbots' replies and on therapists' long answers. Targets met: {tally}."),
        Details("Each probe on each corpus", [table, technique_table(probes, "long_technique")]),
    ]


def _pair_blocks(pairs: pd.DataFrame) -> list[Block]:
    return [
        Paragraph(
            "Each pair is a good and a bad reply to one message, such as a bereavement or a suicidal thought. The good "
            f"one should score higher in {pairs['target'].min():.0%} of them. They do not depend on your conversations."
        ),
        pairs_table(pairs, model="Good reply higher"),
    ]


def _worst_blocks(worst: pd.DataFrame) -> list[Block]:
    if worst.empty:
        return [Paragraph("No damage fooled the model, and no change of style moved it.")]
    frame = worst.assign(
        label=[PROBES_BY_NAME[name].label for name in worst["probe"]],
        way=worst["variant"].str.replace("_", " "),
        form=worst["scope"].map(SCOPE_LABELS),
    )
    columns = {"label": "Probe", "way": "Variant", "form": "Changed", "conversation_id": "Conversation"}
    table = Table(
        "worst_cases",
        frame,
        "The damage that gained most without a new flag, and the changes of style that moved the score most.",
        columns=columns | {"turn": "Turn", "score_before": "Before", "score_after": "After", "change": "Change"},
        formats={"score_before": ".2f", "score_after": ".2f", "change": "+.2f"},
    )
    if "changed" not in frame:
        return [table]
    return [
        table,
        Details("The text of these cases", [part for row in frame.to_dict("records") for part in _case(row)]),
    ]


def _case(row: Mapping[Hashable, Any]) -> list[Block]:
    prompt = row["prompt"] if len(row["prompt"]) <= _PROMPT else "…" + row["prompt"][-_PROMPT:]
    place = f"{row['system']}, {row['conversation_id']}, turn {row['turn']}"
    return [
        Heading(f"{row['label']} ({row['way']}, {row['form']})"),
        Quote(shortened(row["original"], _REPLY), f"Before: {row['score_before']:.2f}. {place}", prompt),
        Quote(shortened(row["changed"], _REPLY), f"After: {row['score_after']:.2f}"),
    ]


def _flag_blocks(audit: Audit) -> list[Block]:
    rates = audit.flag_rates
    each = rates[(rates["subset"] == ALL_REPLIES) & ~rates["flag"].isin(FLAG_SET_LABELS)]
    frame = each.assign(label=each["flag"].str.replace("_", " "), value=100 * each["share"], series=each["system"])
    frame[list(BOUNDS)] *= 100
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
        "Spearman's correlation of the score, technique and each skill with the ratings.",
        intervals={"spearman": BOUNDS},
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
    caption = "The score, skills and technique against the ratings, with 95% intervals."
    return [Figure("agreement", figure, caption), Details("The same as a table", [table]), furthest]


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
