"""`report`."""

import argparse

from feedback_model.cli import options
from feedback_model.cli.options import Commands


def register(commands: Commands) -> None:
    parser = commands.add_parser(
        "report",
        help="explain and compare systems in one HTML page",
        description="Score transcripts, compare each system with the first and with every other, and explain the gaps. "
        "A lone system is compared with the model's reference profiles.",
    )
    options.add_inputs(parser)
    parser.add_argument(
        "--out", required=True, metavar="DIR", help="a folder for report.html, summary.json, tables/ and figures/"
    )
    options.add_model(parser)
    parser.add_argument(
        "--measures", metavar="FILE", help="a table of measures per reply, such as LIWC's output, to join as cues"
    )
    design = parser.add_argument_group("comparing")
    options.add_replies(parser)
    design.add_argument("--pair-by", metavar="COLUMN", help="pair conversations that share this column's value")
    design.add_argument(
        "--group", metavar="COLUMN", help="the independent unit, such as the counselor (default: the conversation)"
    )
    design.add_argument(
        "--by", action="append", default=[], metavar="COLUMN", help="also compare within each value; may be repeated"
    )
    design.add_argument(
        "--target", metavar="COLUMN", help="a real rating of each whole conversation, such as a closing survey's"
    )
    design.add_argument(
        "--margin",
        type=float,
        metavar="POINTS",
        help="the largest difference that counts as equivalent (default: 0.2 standard deviations of the scores)",
    )
    for name, command in (("judgements", "judge"), ("appraisals", "appraise")):
        design.add_argument(
            f"--{name}", action="append", default=[], metavar="FILE", help=f"a table from `{command}`, to show too"
        )
    parser.add_argument(
        "--no-text", action="store_true", help="leave out transcript text, ids and rare values of --by, for sharing"
    )
    parser.add_argument(
        "--keep-values",
        action="append",
        default=[],
        metavar="COLUMN",
        help="with --no-text, keep every value of this column of --by: you vouch for them; may be repeated",
    )
    options.add_seed(parser)
    options.add_workers(parser)
    parser.set_defaults(run=_report)


def _report(args: argparse.Namespace) -> None:
    from feedback_model.api.reporting import write_report

    write_report(
        args.inputs,
        args.out,
        model=args.model,
        dictionary=args.dictionary,
        replies=args.replies,
        pair_by=args.pair_by,
        group=args.group,
        by=args.by,
        margin=args.margin,
        text=not args.no_text,
        judgements=args.judgements,
        appraisals=args.appraisals,
        seed=args.seed,
        options=options.read_options(args),
        jobs=args.jobs,
        scheduler=args.scheduler,
        target=args.target,
        measures=args.measures,
        keep_values=args.keep_values,
    )
