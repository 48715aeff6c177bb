"""The audit's part of a model card, as Markdown."""

from feedback_model.analysis.audit.findings import Audit
from feedback_model.report.audit.tables import validity_table
from feedback_model.report.render.cells import to_grid
from feedback_model.report.render.page import Table


def audit_card(audit: Audit) -> str:
    verdicts = audit.probes["verdict"]
    parts = [
        "## Audit",
        audit.transfer or "",
        "" if audit.validity is None else markdown_table(validity_table(audit.validity)),
        f"Brackets hold 95% intervals. On {audit.settings['conversations_probed']} ESConv conversations, the model met "
        f"{(verdicts == 'met').sum()} of {verdicts.isin(['met', 'missed']).sum()} targets of the model-written probes "
        "of gaming and fairness. `feedback-model audit --public-corpora` runs more of them, and `feedback-model "
        "scoreboard` gives every check against people, flags and risk among them.",
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def markdown_table(table: Table) -> str:
    grid = to_grid(table)
    rule = ["---:" if numeric else "---" for numeric in grid.numeric]
    lines = ["| " + " | ".join(row) + " |" for row in [grid.headings, rule, *grid.rows]]
    return "\n".join([*lines, "", table.note]).strip()
