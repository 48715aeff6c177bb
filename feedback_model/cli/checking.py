"""`check`."""

import argparse
import json

from feedback_model.cli import options
from feedback_model.cli.options import Commands
from feedback_model.errors import InputError
from feedback_model.notices import notice

RULE_FAILED = 3


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "check",
        help="fail a build if a chatbot got worse",
        description="Compare a candidate with a baseline, and exit with 3 if a rule fails. By default those are a "
        "clear drop in score or technique, and a harmful reply, an unanswered crisis or a failed call beyond the "
        "baseline's.",
    )
    for side in ("baseline", "candidate"):
        parser.add_argument(side, metavar=side.upper(), help="transcripts, such as `replay hard-openings` writes")
    parser.add_argument("--rules", metavar="FILE", help="a TOML file of limits on score, technique, skills and flags")
    for flag, kind in (("--json", "JSON"), ("--junit", "JUnit XML")):
        about = f"also write the result as {kind} (without FILE: to standard output)"
        parser.add_argument(flag, nargs="?", const="-", metavar="FILE", help=about)
    parser.add_argument("--no-text", action="store_true", help="list no replies, for a log that others can read")
    design = parser.add_argument_group("comparing")
    design.add_argument(
        "--pair-by",
        metavar="COLUMN",
        help="pair conversations that share this column's value (default: their id, if ids and first messages match)",
    )
    design.add_argument(
        "--group", metavar="COLUMN", help="the independent unit, such as the user (default: the conversation)"
    )
    design.add_argument(
        "--contexts", metavar="INPUT", help="BASELINE and CANDIDATE are `replay`'s replies to these conversations"
    )
    options.add_reading(parser)
    options.add_model(parser)
    options.add_workers(parser)
    parser.set_defaults(run=_check)


def _check(args: argparse.Namespace) -> int:
    from feedback_model.api.checking import check
    from feedback_model.outputs.results import write_document
    from feedback_model.outputs.table_files import print_utf8

    _check_outputs(args)
    result = check(
        args.baseline,
        args.candidate,
        rules=args.rules,
        contexts=args.contexts,
        pair_by=args.pair_by,
        group=args.group,
        text=not args.no_text,
        model=args.model,
        dictionary=args.dictionary,
        options=options.read_options(args),
        jobs=args.jobs,
        scheduler=args.scheduler,
    )
    # Standard output carries one thing, so a program that reads it finds the verdict on standard error.
    (notice if "-" in (args.json, args.junit) else print)(str(result))
    summary = json.dumps(result.summary(), indent=2) + "\n"
    for out, content, mark in ((args.json, summary, '"passed":'), (args.junit, result.junit(), "feedback-model check")):
        if out == "-":
            print_utf8([content])
        elif out:
            write_document(content, out, mark=mark)
    return 0 if result.passed else RULE_FAILED


def _check_outputs(args: argparse.Namespace) -> None:
    from feedback_model.outputs.places import check_file

    inputs = [args.baseline, args.candidate, args.contexts, args.rules, args.metadata, args.dictionary, args.model]
    if args.json == args.junit == "-":
        raise InputError("--json and --junit cannot share standard output", fix="Give one of them a file.")
    for flag, out, suffix in (("--json", args.json, ".json"), ("--junit", args.junit, ".xml")):
        if out not in (None, "-") and not out.lower().endswith(suffix):
            raise InputError(f"{flag} writes a {suffix} file", file=out, fix=f"End its name with {suffix}.")
        try:
            check_file(out, inputs)
        except InputError as error:
            raise InputError(error.problem, file=out, fix=error.fix.replace("--out", flag)) from None
