"""Measure a model against people's ratings and labels in the public corpora."""

from os import PathLike
from pathlib import Path

from feedback_model.analysis.audit.settings import AuditSettings
from feedback_model.analysis.scoreboard.board import BASELINE, Scoreboard, build_scoreboard
from feedback_model.analysis.scoreboard.parts import PARTS, corpora_of
from feedback_model.corpora.download import ensure_corpora
from feedback_model.corpora.loaders import describe_corpora
from feedback_model.corpora.sources import DataDir
from feedback_model.model.store import ModelSource, load_model
from feedback_model.notices import notice
from feedback_model.outputs.folders import check_folder
from feedback_model.report.render.writing import write_page
from feedback_model.report.scoreboard.assemble import scoreboard_page


def scoreboard(
    out: str | PathLike[str] | None = None,
    *,
    model: ModelSource = None,
    dictionary: str | PathLike[str] | None = None,
    data_dir: DataDir = None,
    download: bool = False,
    mirror: str | None = None,
    seed: int = 0,
    jobs: int = 1,
    scheduler: str | None = None,
) -> Scoreboard:
    """How well `model` (default: the bundled one) agrees with people, beside a word count and esconv-v1.

    It covers the score, technique, skills, flags and risk, and holds no text. With `out`, the page is written to that
    folder. The corpora are read from `data_dir`; `download` fetches those that are missing.
    """
    if out is not None:
        check_folder(out, "report", [dictionary])
    loaded, corpora = load_model(model, dictionary=dictionary), corpora_of(PARTS)
    folder = ensure_corpora(corpora, data_dir=data_dir, download=download, mirror=mirror)
    settings = AuditSettings(seed=seed, jobs=jobs, scheduler=scheduler)
    board = build_scoreboard(loaded, load_model(BASELINE), folder, settings)
    notice(board.trust)
    if out is not None:
        write_page(scoreboard_page(board, inputs=describe_corpora(corpora, folder)), out)
        notice(f"Wrote {Path(out) / 'report.html'}.")
    return board
