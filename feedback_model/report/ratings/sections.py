"""The sections of a report that rest on real ratings."""

from feedback_model.analysis.findings import Findings
from feedback_model.report.ratings.accounts import accounts_section
from feedback_model.report.ratings.differences import differences_section
from feedback_model.report.ratings.drivers import drivers_section
from feedback_model.report.render.page import Section


def rating_sections(findings: Findings) -> list[Section]:
    """None without ratings."""
    ratings = findings.ratings
    if ratings is None:
        return []
    return [differences_section(findings, ratings), drivers_section(findings, ratings), accounts_section(ratings)]
