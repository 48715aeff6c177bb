"""`judge`, `agreement` and `appraise`."""

import argparse
import json
import os
from collections.abc import Iterable
from typing import TYPE_CHECKING

from feedback_model.cli.llm_options import add_llm, llms_from, print_planned
from feedback_model.cli.options import Commands, add_inputs, add_seed, add_table_out, read_options
from feedback_model.errors import InputError
from feedback_model.notices import notice

if TYPE_CHECKING:
    import pandas as pd


def register(commands: Commands) -> None:
    _register_judge(commands)
    _register_agreement(commands)
    _register_appraise(commands)


def _register_judge(commands: Commands) -> None:
    parser = commands.add_parser(
        "judge",
        help="have an LLM, or people, judge conversations on a rubric",
        description="Write a row per judgement, with the reasoning. This is an observer's view, not the seeker's.",
    )
    add_inputs(parser)
    parser.add_argument(
        "--rubric", default="hill", help="hill (pairwise; the default), esc-eval (0-4), lend-an-ear (1-5) or a file"
    )
    parser.add_argument("--skill", action="append", default=[], metavar="NAME", help="only this skill; may be repeated")
    parser.add_argument(
        "--pair-by",
        default="conversation_id",
        metavar="COLUMN",
        help="what two conversations share (default: their id)",
    )
    parser.add_argument("--export-sheet", metavar="FILE", help="a blinded .csv or .xlsx sheet for people; needs no LLM")
    parser.add_argument(
        "--key", metavar="FILE", help="where the sheet's key goes (default: beside it, as NAME.key.csv)"
    )
    add_llm(parser, about="the judge", repeat=True, limit="a seeded sample of this many conversation ids")
    _add_outputs(parser)
    parser.set_defaults(run=_judge)


def _register_agreement(commands: Commands) -> None:
    parser = commands.add_parser(
        "agreement",
        help="read rating sheets back, and measure agreement among raters and with a judge",
        description="Weighted kappa and Krippendorff's alpha per skill. Needs no LLM.",
    )
    parser.add_argument(
        "sheets",
        nargs="+",
        metavar="SHEET",
        help="a rater's sheet, or a table of conversation_id and a column per skill, optionally NAME=path",
    )
    parser.add_argument("--key", metavar="FILE", help="the key that `judge --export-sheet` wrote")
    parser.add_argument(
        "--judgements", action="append", metavar="FILE", help="from `judge`, or in a SHEET's form; may be repeated"
    )
    parser.add_argument(
        "--weights", choices=("quadratic", "linear"), default="quadratic", help="kappa's (default: quadratic)"
    )
    add_seed(parser)
    add_table_out(parser)
    parser.set_defaults(run=_agreement)


def _register_appraise(commands: Commands) -> None:
    parser = commands.add_parser(
        "appraise",
        help="ask an LLM what a person felt, and compare with their own report",
        description="The emotion, its intensity and 21 appraisals, for transcripts or a table with a text column.",
    )
    add_inputs(parser)
    parser.add_argument(
        "--of", choices=("situation", "messages"), help="what to read of a transcript (default: the situation, if any)"
    )
    parser.add_argument("--view", choices=("self", "observer", "both"), default="both", help="(default: both)")
    parser.add_argument("--emotions", default="", metavar="A,B,...", help="the emotions to choose from")
    parser.add_argument("--readers", metavar="FILE", help="other people's ratings of the same texts, a row per rating")
    parser.add_argument("--reader-baseline", action="store_true", help="put one of the readers in the LLM's place")
    add_llm(parser, repeat=True, limit="a seeded sample of this many texts")
    _add_outputs(parser)
    parser.set_defaults(run=_appraise)


def _add_outputs(parser: argparse.ArgumentParser) -> None:
    add_seed(parser)
    add_table_out(parser)
    parser.add_argument("--summary", metavar="FILE", help="also write the statistics, without any text, as JSON")


def _judge(args: argparse.Namespace) -> None:
    from feedback_model.api.judging import export_sheet, judge, summarize_judgements
    from feedback_model.report.observers.judgements import describe_judgements

    llms = llms_from(args)
    if not llms and (not args.export_sheet or args.out or args.summary):
        raise InputError("there is no judge", fix="Give --llm NAME --endpoint URL, or only --export-sheet FILE.")
    if args.key and not args.export_sheet:
        raise InputError("--key goes with --export-sheet", fix="To read sheets back, use `agreement`.")
    _check_outputs(args, [*args.inputs, args.metadata, args.rubric], args.export_sheet, args.key)
    chosen = {
        "rubric": args.rubric,
        "skills": args.skill,
        "pair_by": args.pair_by,
        "limit": args.limit,
        "seed": args.seed,
    }
    if args.export_sheet and args.dry_run:
        notice(f"Dry run: {args.export_sheet} is not written.")
    elif args.export_sheet:
        export_sheet(args.inputs, args.export_sheet, key=args.key, options=read_options(args), **chosen)
    if not llms:
        return
    table = judge(args.inputs, llm=llms, options=read_options(args), **chosen)
    if args.dry_run:
        print_planned(*llms)
        return
    (summary,) = summarize_judgements(table, seed=args.seed).values()
    _deliver(args, table, summary, describe_judgements(summary))


def _agreement(args: argparse.Namespace) -> None:
    from feedback_model.api.judging import measure_agreement
    from feedback_model.outputs.results import write_result
    from feedback_model.outputs.table_files import check_out

    check_out(args.out, inputs=[*args.sheets, args.key, *(args.judgements or ())])
    table = measure_agreement(
        args.sheets, key=args.key, judgements=args.judgements, weights=args.weights, seed=args.seed
    )
    write_result(table, args.out)


def _appraise(args: argparse.Namespace) -> None:
    from feedback_model.api.appraising import appraise, reader_baseline, summarize_appraisals
    from feedback_model.report.observers.appraisals import describe_appraisals

    llms = llms_from(args)
    _check_outputs(args, [*args.inputs, args.metadata, args.readers])
    shared = {"readers": args.readers, "limit": args.limit, "seed": args.seed, "options": read_options(args)}
    if args.reader_baseline and llms:
        raise InputError("--reader-baseline takes the LLM's place", fix="Leave out one of the two.")
    if args.reader_baseline:
        table = reader_baseline(args.inputs, **shared)
    else:
        views = ("self", "observer") if args.view == "both" else (args.view,)
        table = appraise(args.inputs, llm=llms, of=args.of, views=views, emotions=args.emotions.split(","), **shared)
    if args.dry_run:
        print_planned(*llms)
        return
    summary = summarize_appraisals(table)
    _deliver(args, table, summary, describe_appraisals(summary))


def _check_outputs(args: argparse.Namespace, inputs: list[str | None], *more: str | None) -> None:
    """Refuse, before any call is paid for, outputs that cannot be written or would replace one another."""
    from feedback_model.outputs.places import check_apart, check_file
    from feedback_model.outputs.table_files import check_out

    check_out(args.out, inputs=inputs)
    if args.summary and not args.summary.lower().endswith(".json"):
        raise InputError("the summary is a JSON file", file=args.summary, fix="End its name with .json.")
    for path in (args.summary, *more):
        check_file(path, inputs)
    check_apart(args.out, args.summary, *more)


def _deliver(args: argparse.Namespace, table: "pd.DataFrame", summary: object, sentences: Iterable[str]) -> None:
    from feedback_model.outputs.results import ANSWERED, write_document, write_result
    from feedback_model.report.render.writing import SUMMARY_FORMAT, jsonable

    notice("\n  ".join(["An observer's view, not the seeker's:", *sentences]))
    earlier = any(path and os.path.exists(path) for path in (args.out, args.summary))
    if args.summary and (ANSWERED.count(table) or not earlier):
        content = {"format_version": SUMMARY_FORMAT, "view": "observer", **jsonable(summary)}
        write_document(json.dumps(content, indent=2, allow_nan=False) + "\n", args.summary, mark='"view": "observer"')
    write_result(table, args.out, ANSWERED)
