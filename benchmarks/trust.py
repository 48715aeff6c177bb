"""Write the docs' tables on trust from the summaries in reports/: `python -m benchmarks.trust [scoreboard] [audit]`.

Each name measures that summary again first, which needs the public corpora.
"""

import argparse
import json
import logging
from pathlib import Path
from typing import Any

import pandas as pd

import feedback_model as fm
from benchmarks.doc_tables import ROOT, with_tables
from feedback_model.outputs.files import write_text
from feedback_model.report.audit.card import markdown_table
from feedback_model.report.audit.tables import probe_table
from feedback_model.report.render.page import Table
from feedback_model.report.scoreboard.tables import arms_table, checks_table, pairs_table

PAGES = [ROOT / "README.md", ROOT / "docs" / "scoreboard.md", ROOT / "docs" / "audit.md"]
_HEADLINE = ["esconv", "chatbot_users", "exchanges", "readers", "care"]
_HEADLINE += ["experts_technique", "pair_technique", "quality_technique"]
_WEAKEST = 6


def measure_scoreboard(jobs: int) -> None:
    board = fm.scoreboard(ROOT / "out" / "scoreboard", jobs=jobs)
    _save("scoreboard", board.settings, checks=board.checks, arms=board.arms, pairs=board.pairs)


def measure_audit(jobs: int) -> None:
    found = fm.audit_public(ROOT / "out" / "audit", jobs=jobs)
    probes = pd.concat([found.probes.assign(corpus="ESConv"), found.long_probes])
    damage = found.variants[found.variants["kind"] == "damage"]
    _save("audit", found.settings, probes=probes, weakest=damage.nlargest(_WEAKEST, "fooled"))


def _save(name: str, settings: dict[str, Any], **tables: pd.DataFrame) -> None:
    """JSON with a line for each row, so that a change reads well in a diff."""
    parts = [f'"settings": {json.dumps(settings)}']
    for key, table in tables.items():
        rows = table.to_json(orient="records", lines=True, double_precision=5, force_ascii=False).splitlines()
        parts.append(f'"{key}": [\n' + ",\n".join(rows) + "\n]")
    write_text("{\n" + ",\n".join(parts) + "\n}\n", ROOT / "reports" / f"{name}.json")


def _load(name: str) -> tuple[dict[str, Any], dict[str, pd.DataFrame]]:
    saved = json.loads((ROOT / "reports" / f"{name}.json").read_text(encoding="utf-8"))
    return saved.pop("settings"), {key: pd.DataFrame(rows) for key, rows in saved.items()}


def _scoreboard_tables() -> dict[str, Table]:
    settings, saved = _load("scoreboard")
    checks, model = saved["checks"], settings["model"]
    headline = checks[checks["check"].isin(_HEADLINE)]
    headline = headline.assign(label="`" + headline["section"] + "`: " + headline["label"])
    return {
        "headline": checks_table("", headline, "", model=model),
        "arms": arms_table(saved["arms"], model=model),
        "pairs": pairs_table(saved["pairs"], model=model),
        **{str(section): checks_table("", rows, "", model=model) for section, rows in checks.groupby("section")},
    }


def _audit_tables() -> dict[str, Table]:
    _, saved = _load("audit")
    probes = saved["probes"]
    damage = probes[(probes["kind"] == "damage") | (probes["probe"] == "long_list")]
    style = probes[probes["kind"] == "style"]
    return {
        "fooled": _by_corpus(damage, "fooled", ".1%"),
        "score_moved": _by_corpus(style, "mean_change", "+.3f"),
        "technique_moved": _by_corpus(style, "technique_change", "+.3f"),
        "weakest": probe_table(saved["weakest"], "", "", verdicts=False),
    }


def _by_corpus(probes: pd.DataFrame, measure: str, spec: str) -> Table:
    """A column per corpus. Of a probe's two forms, it shows the one in which the model did worse."""
    worse = probes.sort_values(measure, key=abs, kind="stable").drop_duplicates(["label", "corpus"], keep="last")
    corpora = list(probes["corpus"].unique())
    frame = pd.DataFrame({"Probe": probes["label"].unique()})
    for corpus in corpora:
        own = worse[worse["corpus"] == corpus].set_index("label")
        for end in ("", "_low", "_high"):
            frame[corpus + end] = frame["Probe"].map(own[measure + end])
    intervals = {corpus: (f"{corpus}_low", f"{corpus}_high") for corpus in corpora}
    return Table("", frame, "", intervals=intervals, formats=dict.fromkeys(corpora, spec))


def rewritten(page: Path) -> str:
    """The page, with each marked table as the summaries give it."""
    tables = _scoreboard_tables() | _audit_tables()
    return with_tables(page, "python -m benchmarks.trust", {name: markdown_table(it) for name, it in tables.items()})


def main() -> None:
    measures = {"scoreboard": measure_scoreboard, "audit": measure_audit}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", nargs="*", help=" or ".join(measures))
    parser.add_argument("--jobs", type=int, default=1)
    args = parser.parse_args()
    logging.basicConfig(level="INFO", format="%(message)s")
    for name in args.measure:
        measures[name](args.jobs)
    for page in PAGES:
        write_text(rewritten(page), page)


if __name__ == "__main__":
    main()
