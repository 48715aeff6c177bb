"""Flags that several commands share."""

import argparse
from typing import TypeAlias

from feedback_model.errors import InputError
from feedback_model.readers.options import ReadOptions

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"


def positive_int(value: str) -> int:
    if not value.isdecimal() or int(value) < 1:
        raise argparse.ArgumentTypeError(f"{value!r} is not a whole number of 1 or more")
    return int(value)


def _seed(value: str) -> int:
    if not value.isdecimal() or int(value) >= 2**31:
        raise argparse.ArgumentTypeError(f"{value!r} is not a whole number from 0 to {2**31 - 1}")
    return int(value)


def add_inputs(parser: argparse.ArgumentParser) -> None:
    """INPUT... and the flags that say how to read it."""
    parser.add_argument(
        "inputs", nargs="+", metavar="INPUT", help="a file, a folder or - for standard input, optionally NAME=path"
    )
    add_reading(parser)


def add_reading(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading")
    group.add_argument("--format", help="the input's format (default: detected from the content)")
    for role in ("seeker", "counselor"):
        group.add_argument(
            f"--{role}", action="append", default=[], metavar="LABEL", help=f"a speaker label that means the {role}"
        )
    for flag, meaning in (
        ("--ignore", "a third speaker, whose messages are left out"),
        ("--not-a-speaker", "words before a colon that are part of a message"),
    ):
        group.add_argument(flag, action="append", default=[], metavar="LABEL", help=meaning)
    group.add_argument(
        "--alternate",
        nargs="?",
        const="seeker",
        choices=("seeker", "counselor"),
        help="the two speakers take turns, and this one speaks first (default: seeker)",
    )
    group.add_argument("--separate-rows", action="store_true", help="each row is a conversation of its own")
    group.add_argument(
        "--column", action="append", default=[], metavar="OURS=YOURS", help="map a column, as in text=Utterance"
    )
    group.add_argument("--rater", metavar="COLUMN", help="the column that says who rated, or one per column of ratings")
    group.add_argument("--metadata", metavar="FILE", help="a sheet with a row per conversation, joined on its id")
    group.add_argument("--raw-text", action="store_true", help="keep HTML, reasoning, citations and placeholders")
    group.add_argument("--encoding", metavar="NAME", help="that of text files, such as cp1251 (default: detected)")
    group.add_argument("--skip-invalid", action="store_true", help="go on past invalid rows, and list them")


def read_options(args: argparse.Namespace) -> ReadOptions:
    columns = {}
    for mapping in args.column:
        ours, _, theirs = mapping.partition("=")
        if not ours or not theirs:
            raise InputError(f"--column {mapping} is not OURS=YOURS", fix="Write it as --column text=Utterance.")
        columns[ours] = theirs
    rater = columns.pop("rater", args.rater)
    return ReadOptions(
        format=args.format,
        seeker=args.seeker,
        counselor=args.counselor,
        columns=columns,
        metadata=args.metadata,
        skip_invalid=args.skip_invalid,
        rater=rater,
        ignore=args.ignore,
        not_a_speaker=args.not_a_speaker,
        alternate=args.alternate,
        separate_rows=args.separate_rows,
        raw_text=args.raw_text,
        encoding=args.encoding,
    )


def add_replies(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--replies",
        action="append",
        default=[],
        metavar="FILE",
        help="alternatives to the input's replies: a table of system, conversation_id, turn, text",
    )


def add_dictionary(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--dictionary", metavar="FILE", help="your own word lists: LIWC .dic or .dicx, or a CSV")


def add_measures(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--measures", metavar="FILE", help="a table of measures per reply, such as LIWC's output, to join as cues"
    )


def add_model(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model", metavar="MODEL", help="a model folder, or a bundled model's name; `models` lists them"
    )
    add_dictionary(parser)


def add_workers(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--jobs", type=positive_int, default=1, metavar="N", help="worker processes (default: 1)")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="send the batches, text included, to this Dask cluster")


def add_seed(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seed", type=_seed, default=0, help="the random seed (default: 0)")


def add_table_out(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", metavar="FILE", help=".csv, .jsonl or .parquet (default: CSV on standard output)")


def add_data_dir(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--data-dir", metavar="DIR", help="the public corpora (default: FEEDBACK_MODEL_DATA, then your cache)"
    )
