"""Audit a model: on any conversations, or on the public corpora with checks against their ratings."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from feedback_model.analysis.audit.findings import (
    DEFAULT_LIMIT,
    Audit,
    Sample,
    assemble_audit,
    probe_corpus,
    score_real,
)
from feedback_model.analysis.audit.flag_rates import flag_rates
from feedback_model.analysis.audit.settings import AuditSettings
from feedback_model.analysis.scoreboard.board import Rows, measure_checks, score_parts
from feedback_model.analysis.scoreboard.checks import AGAINST_RATINGS, SECTIONS
from feedback_model.analysis.scoreboard.parts import PARTS, corpora_of
from feedback_model.analysis.scoreboard.trust import TRUST_PARTS, trust_sentence
from feedback_model.analysis.sharing import list_kept, without_names
from feedback_model.conversation import Conversation
from feedback_model.corpora.download import ensure_corpora
from feedback_model.corpora.loaders import describe_corpora
from feedback_model.corpora.sources import DataDir, absent_corpora, require_corpora
from feedback_model.errors import InputError
from feedback_model.model.model import Model
from feedback_model.model.store import load_model
from feedback_model.model.target import target_values
from feedback_model.notices import notice, warn
from feedback_model.outputs.folders import check_folder
from feedback_model.readers.inputs import Inputs, describe_inputs, read_conversations
from feedback_model.readers.options import ReadOptions
from feedback_model.readers.values import plain
from feedback_model.report.audit.assemble import audit_page
from feedback_model.report.audit.card import audit_card
from feedback_model.report.render.writing import jsonable, write_page

Location = str | PathLike[str]
STORED_SAMPLE = 40
_NEEDED = ("esconv", "mibot", "annomi", "lend-an-ear")
# The parts with long replies: each one's title, and how many times smaller than ESConv's its sample is.
_LONG = {"mibot": ("MIBot", 10), "vera-mh": ("VERA-MH", 10), "counselchat": ("CounselChat", 2)}
_STORED_FORMAT = 1


def audit(
    inputs: Inputs,
    out: Location | None = None,
    *,
    model: Location | Model | None = None,
    dictionary: Location | None = None,
    targets: str | Sequence[str] = (),
    limit: int | None = None,
    text: bool = True,
    seed: int = 0,
    options: ReadOptions | None = None,
    jobs: int = 1,
    scheduler: str | None = None,
) -> Audit:
    """Try to fool `model` (default: the bundled one) on these conversations, and test its fairness.

    Probes are run on a seeded sample of `limit` conversations (default: 200). Flag rates, and agreement with the
    per-reply feedback and the per-conversation columns in `targets`, are measured on all. `targets` defaults to the
    column that a model of whole conversations was trained on. With `out`, the report is written to that folder;
    `text=False` keeps transcript text and ids out of it and out of the result.
    """
    if out is not None:
        check_folder(out, "report", [inputs, dictionary, options and options.metadata])
    sample = Sample(DEFAULT_LIMIT if limit is None else limit, seed)
    settings = AuditSettings(text=text, seed=seed, jobs=jobs, scheduler=scheduler)
    loaded = load_model(model, dictionary=dictionary)
    named = [targets] if isinstance(targets, str) else list(targets)
    reader = _TargetReader(named or list(filter(None, [loaded.manifest.get("target")])))
    options = options or ReadOptions()
    conversations = read_conversations(inputs, replace(options, keep=[*options.keep, *reader.targets]))
    rows, ratings = score_real(loaded, sample.watch(conversations), settings, reader)
    if named:
        reader.check(ratings)
    found = assemble_audit(loaded, rows, sample, settings, ratings)
    _write(found, out, lambda: describe_inputs(inputs) if text else without_names(describe_inputs(inputs)))
    if not text:
        list_kept({"system": list(rows["system"].unique())})
    return found


def audit_public(
    out: Location | None = None,
    *,
    model: Location | Model | None = None,
    dictionary: Location | None = None,
    data_dir: DataDir = None,
    download: bool = False,
    mirror: str | None = None,
    limit: int | None = None,
    seed: int = 0,
    jobs: int = 1,
    scheduler: str | None = None,
) -> Audit:
    """Audit `model` on the public corpora, without text.

    Probes are run on `limit` conversations of ESConv (default: 200), and on smaller samples of long replies from MIBot,
    VERA-MH and CounselChat. Flags are counted on all of ESConv and MIBot. `validity` holds the `scoreboard`'s checks
    against ratings. ESConv, MIBot, AnnoMI and Lend an Ear are needed; any other corpus that is missing is left out.
    """
    if out is not None:
        check_folder(out, "report", [dictionary])
    settings = AuditSettings(text=False, seed=seed, jobs=jobs, scheduler=scheduler)
    sample = Sample(DEFAULT_LIMIT if limit is None else limit, seed)
    loaded = load_model(model, dictionary=dictionary)
    rated = [part for part in PARTS if any(check.part == part for name in AGAINST_RATINGS for check in SECTIONS[name])]
    wanted = corpora_of([*rated, *_LONG])
    folder = ensure_corpora(wanted if download else _NEEDED, data_dir=data_dir, download=download, mirror=mirror)
    absent = absent_corpora(wanted, folder)
    if absent:
        warn(f"The checks on {', '.join(absent)} are left out. Fetch these corpora with `feedback-model download`.")
    usable = [name for name, part in PARTS.items() if absent.keys().isdisjoint(part.needs)]
    rows = score_parts(loaded, [part for part in rated if part in usable], folder, settings)
    long = [
        probe_corpus(loaded, title, Sample(max(1, sample.size // fewer), seed).of(PARTS[part].load(folder)), settings)
        for part, (title, fewer) in _LONG.items()
        if part in usable
    ]
    found = _public_audit(loaded, rows, sample.of(PARTS["esconv"].load(folder)), settings)
    found = replace(found, long_probes=pd.concat(long, ignore_index=True))
    _write(found, out, lambda: describe_corpora([name for name in wanted if name not in absent], folder))
    return found


def audit_bundled(model: Model, data_dir: DataDir) -> dict[str, Any]:
    """What a bundled model stores: a small `audit_public` as plain JSON values, with `card`, its part of the card."""
    settings, folder = AuditSettings(text=False), require_corpora(corpora_of(["esconv", *TRUST_PARTS]), data_dir)
    sample = Sample(STORED_SAMPLE, settings.seed).of(PARTS["esconv"].load(folder))
    found = _public_audit(model, score_parts(model, TRUST_PARTS, folder, settings), sample, settings)
    kept = {name: getattr(found, name) for name in ("settings", "probes", "flag_rates", "validity", "transfer")}
    return jsonable({"format_version": _STORED_FORMAT, **kept, "card": audit_card(found)})


def _public_audit(model: Model, rows: Rows, sample: Sample, settings: AuditSettings) -> Audit:
    real = pd.concat([rows[part] for part in ("esconv", "mibot") if part in rows], ignore_index=True)
    validity = measure_checks(model, rows, AGAINST_RATINGS, seed=settings.seed)
    limited = {"ESConv": "any", "MIBot": "first_three"}
    return replace(
        assemble_audit(model, real, sample, settings),
        flag_rates=flag_rates(real, raised=model.flags, whole=model.level == "conversation", limited=limited),
        validity=validity,
        transfer=trust_sentence(validity),
    )


def _write(found: Audit, out: Location | None, describe: Callable[[], list[dict[str, str]]]) -> None:
    verdicts = found.probes["verdict"]
    notice(f"{(verdicts == 'met').sum()} of {verdicts.isin(['met', 'missed']).sum()} probe checks met their targets.")
    if out is not None:
        write_page(audit_page(found, inputs=describe()), out)
        notice(f"Wrote {Path(out) / 'report.html'}.")


class _TargetReader:
    """Reads each conversation's ratings from its metadata, and remembers the columns for an error message."""

    def __init__(self, targets: Sequence[str]) -> None:
        self.targets = list(dict.fromkeys(targets))
        self.columns: set[str] = set()

    def __call__(self, conversation: Conversation) -> dict[str, float]:
        columns = conversation.metadata.keys()
        self.columns.update(columns)
        present = [target for target in self.targets if plain(target) in map(plain, columns)]
        ratings = {target: float(target_values([conversation], target)[0]) for target in present}
        return {target: rating for target, rating in ratings.items() if not math.isnan(rating)}

    def check(self, ratings: pd.DataFrame) -> None:
        for target in self.targets:
            if not (ratings["rating"] == target).any():
                columns = ", ".join(sorted(self.columns)[:60]) or "none; join a sheet with --metadata"
                raise InputError(f"no conversation has a value of {target!r}", fix=f"The metadata columns: {columns}.")
