"""Audit a model: on any conversations, or on the public corpora with the checks of validity."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from feedback_model.analysis.audit.findings import DEFAULT_LIMIT, Audit, Sample, assemble_audit, score_real
from feedback_model.analysis.audit.flag_rates import flag_rates
from feedback_model.analysis.audit.validity import transfer_sentence, validity_table
from feedback_model.analysis.sharing import list_kept, without_names
from feedback_model.conversation import Conversation
from feedback_model.corpora.annomi import annomi_reply_labels
from feedback_model.corpora.download import ensure_corpora
from feedback_model.corpora.lend_an_ear import lend_an_ear_labels
from feedback_model.corpora.loaders import (
    describe_corpora,
    load_corpus,
    metadata_labels,
)
from feedback_model.corpora.sources import DataDir
from feedback_model.errors import InputError
from feedback_model.model.model import Model
from feedback_model.model.store import load_model
from feedback_model.model.target import target_values
from feedback_model.notices import notice
from feedback_model.outputs.folders import check_folder
from feedback_model.readers.inputs import Inputs, describe_inputs, read_conversations
from feedback_model.readers.options import ReadOptions
from feedback_model.readers.values import plain
from feedback_model.report.audit.assemble import audit_page, audit_summary
from feedback_model.report.audit.card import audit_card
from feedback_model.report.render.writing import jsonable, write_page

Location = str | PathLike[str]
_PUBLIC = ("esconv", "mibot", "annomi", "lend-an-ear")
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
    loaded = load_model(model, dictionary=dictionary)
    named = [targets] if isinstance(targets, str) else list(targets)
    reader = _TargetReader(named or list(filter(None, [loaded.manifest.get("target")])))
    options = options or ReadOptions()
    conversations = read_conversations(inputs, replace(options, keep=[*options.keep, *reader.targets]))
    rows, ratings = score_real(loaded, sample.watch(conversations), rate=reader, jobs=jobs, scheduler=scheduler)
    if named:
        reader.check(ratings)
    found = assemble_audit(loaded, rows, ratings, sample, text=text, jobs=jobs, scheduler=scheduler)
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

    Probes are run on a sample of ESConv, flags are counted on all of ESConv and MIBot, and validity is checked on
    those two, AnnoMI's odd transcripts and Lend an Ear.
    """
    if out is not None:
        check_folder(out, "report", [dictionary])
    sample = Sample(DEFAULT_LIMIT if limit is None else limit, seed)
    loaded = load_model(model, dictionary=dictionary)
    folder = ensure_corpora(_PUBLIC, data_dir=data_dir, download=download, mirror=mirror)
    corpora, labels = _public_corpora(folder)
    scored = {
        name: score_real(loaded, sample.watch(each) if name == "esconv" else each, jobs=jobs, scheduler=scheduler)
        for name, each in corpora.items()
    }
    rows, whole = {name: part for name, (part, _) in scored.items()}, loaded.level == "conversation"
    validity = validity_table(rows, labels, moves=loaded.metrics.get("moves"), whole=whole, seed=seed)
    found = replace(
        assemble_audit(loaded, *scored["esconv"], sample, text=False, jobs=jobs, scheduler=scheduler),
        flag_rates=flag_rates(
            pd.concat([rows["esconv"], rows["mibot"]]), whole=whole, limited={"ESConv": "any", "MIBot": "first_three"}
        ),
        validity=validity,
        transfer=transfer_sentence(validity),
    )
    _write(found, out, lambda: describe_corpora(_PUBLIC, folder))
    return found


def audit_bundled(model: Model, data_dir: DataDir, out: Location | None = None) -> dict[str, Any]:
    """`audit_public` as plain JSON values for a model folder, with `card`, its part of the model card."""
    found = audit_public(out, model=model, data_dir=data_dir)
    kept = {name: audit_summary(found)[name] for name in ("settings", "probes", "flag_rates", "validity", "transfer")}
    return jsonable({"format_version": _STORED_FORMAT, **kept, "card": audit_card(found)})


def _public_corpora(folder: Path) -> tuple[dict[str, list[Conversation]], dict[str, pd.DataFrame]]:
    main = load_corpus("esconv", folder, system="ESConv")
    mibot = load_corpus("mibot", folder, system="MIBot")
    # The cues were developed on the even transcripts.
    annomi = [each for each in load_corpus("annomi", folder, system="AnnoMI") if int(each.id) % 2]
    corpora = {
        "esconv": main + load_corpus("esconv-failed", folder, system="ESConv"),
        "mibot": mibot,
        "annomi": annomi,
        "lend-an-ear": load_corpus("lend-an-ear", folder, system="Lend an Ear"),
    }
    labels = {
        # Without the failed conversations: they were selected for bad surveys, and would flatter the correlation.
        "esconv": metadata_labels(main, ["empathy", "distress_drop"]),
        "mibot": metadata_labels(mibot, ["care"]),
        "annomi": metadata_labels(annomi, ["mi_quality"]),
        "annomi-replies": annomi_reply_labels(annomi, folder),
        "lend-an-ear": lend_an_ear_labels(folder),
    }
    return corpora, labels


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
