"""Run the study, then write the shipped atlas, reports/study and the tables of docs/study.md from it.

python -m benchmarks.study [--out DIR] [--jobs N] [--done]
"""

import argparse
import json
import logging
import shutil
from pathlib import Path
from typing import Any

import pandas as pd

import feedback_model as fm
from benchmarks.doc_tables import ROOT, write_tables
from feedback_model.analysis.ratings.atlas import RATERS, SHIPPED
from feedback_model.report.audit.card import markdown_table
from feedback_model.report.render.page import Table
from feedback_model.study.atlas import REPLICATES, REVERSES, StudyAtlas
from feedback_model.study.atlas_figure import shown_cues
from feedback_model.study.procedure import PAPER, PLACEBO, SAME_MODEL

_FIGURES = ("main", "atlas", "placebo")
_TABLES = ("arms", "claims", "observed", "procedure", "atlas-corpora")
_SHIPPED_COLUMNS = ["cue", "raters", "corpora", "higher", "lower", "effect", "low", "high"]
_POOLED_CUES, _ACCOUNTS = {REPLICATES: 16, REVERSES: 6}, 8


def _table(frame: pd.DataFrame, columns: dict[str, str], spec: str = "+.2f", **formats: str) -> str:
    """A column `x` has the interval `x_low` to `x_high`, if the frame has those."""
    intervals = {name: (f"{name}_low", f"{name}_high") for name in columns if f"{name}_low" in frame}
    formats = dict.fromkeys(intervals, spec) | formats
    return markdown_table(Table("", frame, "", columns=columns, intervals=intervals, formats=formats))


def _spread(frame: pd.DataFrame, index: str, columns: str, value: str) -> pd.DataFrame:
    """A column of `value`, with its interval, for each value of `columns`."""
    wide = pd.DataFrame(index=frame[index].unique())
    for name, part in frame.set_index(index).groupby(columns):
        wide[[name, f"{name}_low", f"{name}_high"]] = part[[value, "low", "high"]]
    return wide.rename_axis(index).reset_index()


def _pooled(atlas: StudyAtlas) -> str:
    cues = pd.concat(shown_cues(atlas)[verdict].head(most) for verdict, most in _POOLED_CUES.items())
    frame = cues.merge(_spread(atlas.pooled, "cue", "raters", "effect"), on="cue")
    columns = {"label": "Cue", "verdict": "Verdict", "corpora": "Corpora", "higher": "Higher in", "lower": "Lower in"}
    return _table(frame, columns | {raters: raters.capitalize() for raters in RATERS})


def _accounts(summary: dict[str, Any]) -> str:
    frame = pd.DataFrame(summary["ratings"]["accounts"]).rename(columns={"low": "alone_low", "high": "alone_high"})
    frame = frame[(frame["b"] == frame["b"].iloc[0]) & frame["jointly"].notna()].head(_ACCOUNTS)
    columns = {"label": "Cue", "difference": "GPT-4 less humans (SD)", "effect": "Effect on the rating"}
    columns |= {"alone": "Points of the gap, alone", "share": "Share", "jointly": "Points, jointly"}
    return _table(frame, columns, "+.3f", difference="+.2f", effect="+.2f", share=".0%", jointly="+.3f")


def doc_tables(out: Path, summary: dict[str, Any], atlas: StudyAtlas) -> dict[str, str]:
    arms = {"b": "LLM", "a": "Humans", "n": "Conversations", "score": "Predicted rating"}
    arms |= {"matched": "At equal length and position", "technique": "Technique"}
    corpora = {"title": "Corpus", "raters": "Rated by", "level": "A rating per", "ratings": "Ratings"}
    corpora |= {"discoveries": "Discoveries", "detectable": "Smallest detectable effect"}
    real = pd.DataFrame(summary["ratings"]["comparisons"]).rename(
        columns={"low": "mean_difference_low", "high": "mean_difference_high"}
    )
    observed = {"b": "LLM", "mean_a": "Humans' mean", "mean_b": "Its mean", "mean_difference": "Difference"}
    placebo = {
        "system": "LLM",
        PAPER: "The paper's procedure",
        PLACEBO: "Placebo",
        SAME_MODEL: "One model on both sides",
    }
    claims = {"claim": "The paper's claim", "verdict": "Verdict", "tested_on": "Tested on", "other_arms": "Elsewhere"}
    return {
        "corpora": _table(atlas.corpora, corpora, detectable=".2f"),
        "pooled": _pooled(atlas),
        "observed": _table(real, observed | {"cliffs_delta": "Cliff's delta"}, mean_a=".2f", mean_b=".2f"),
        "accounts": _accounts(summary),
        "arms": _table(pd.read_csv(out / "tables" / "arms.csv"), arms),
        "placebo": _table(_spread(pd.DataFrame(summary["procedure"]), "system", "procedure", "delta"), placebo),
        "claims": _table(pd.DataFrame(summary["claims"]), claims),
    }


def publish(out: Path) -> None:
    summary = json.loads((out / "summary.json").read_text(encoding="utf-8"))
    atlas = StudyAtlas(**{name: pd.DataFrame(rows) for name, rows in summary["atlas"].items()})
    shipped = ROOT / "feedback_model" / "analysis" / "ratings" / SHIPPED
    atlas.pooled[_SHIPPED_COLUMNS].round(3).to_csv(shipped, index=False, lineterminator="\n")
    kept = ROOT / "reports" / "study"
    kept.mkdir(parents=True, exist_ok=True)
    for name in _FIGURES:
        shutil.copy(out / "figures" / f"{name}.png", kept)
    for name in _TABLES:
        pd.read_csv(out / "tables" / f"{name}.csv").round(4).to_csv(
            kept / f"{name}.csv", index=False, lineterminator="\n"
        )
    write_tables("study.md", "python -m benchmarks.study", doc_tables(out, summary, atlas))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--out", type=Path, default=ROOT / "out" / "study", help="the folder for the study's own page")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--done", action="store_true", help="use the study that is already in that folder")
    args = parser.parse_args()
    logging.basicConfig(level="INFO", format="%(message)s")
    if not args.done:
        fm.run_study(args.out, text=False, jobs=args.jobs)
    publish(args.out)


if __name__ == "__main__":
    main()
