"""The audit's part of a model card, as Markdown."""

from feedback_model.analysis.audit.findings import Audit
from feedback_model.report.audit.assemble import flag_table, probe_table, validity_table
from feedback_model.report.render.cells import to_grid
from feedback_model.report.render.page import Table


def audit_card(audit: Audit) -> str:
    settings = audit.settings
    parts = [
        "## Audit",
        f"Model-written probes on {settings['conversations_probed']:,} ESConv conversations (seed {settings['seed']}); "
        "none of their wordings was trained on, but their totals were consulted during development. "
        "A change fools the model when the score rises by more than 0.05 points "
        "of a 1-5 scale and no new flag appears. Brackets hold 95% intervals, with the conversation as the unit.",
        markdown_table(probe_table(audit.probes)),
        "### Flags on real replies",
        markdown_table(flag_table(audit.flag_rates)),
    ]
    if audit.validity is not None:
        parts += ["### Validity", audit.transfer or "", markdown_table(validity_table(audit.validity))]
    return "\n\n".join(parts) + "\n"


def markdown_table(table: Table) -> str:
    grid = to_grid(table)
    rule = ["---:" if numeric else "---" for numeric in grid.numeric]
    lines = ["| " + " | ".join(row) + " |" for row in [grid.headings, rule, *grid.rows]]
    return "\n".join([*lines, "", table.note]).strip()
