"""`explain` and `serve`: ask about one reply, in the terminal or in a browser."""

import argparse
import json
from dataclasses import asdict
from typing import Any

from feedback_model.cli import options
from feedback_model.errors import InputError
from feedback_model.notices import notice

DEFAULT_PORT = 8765


def register(commands: options.Commands) -> None:
    parser = commands.add_parser(
        "explain",
        help="explain one reply, and compare rewordings",
        description="Show how a reply's score and technique come about. Type the exchange with --message and --reply, "
        "or pick a reply from a file with --id and --turn. Each further --reply is a rewording.",
    )
    parser.add_argument("inputs", nargs="*", metavar="INPUT", help="a file, a folder or - for standard input")
    parser.add_argument("--message", metavar="TEXT", help="what the seeker said, instead of an INPUT")
    parser.add_argument("--reply", action="append", default=[], metavar="TEXT", help="a reply; may be repeated")
    parser.add_argument("--id", help="the conversation's id, if there are several")
    parser.add_argument("--turn", type=int, metavar="N", help="the reply's turn, as `score` gives it (default: last)")
    parser.add_argument("--system", metavar="NAME", help="whose reply, if several systems have that id")
    parser.add_argument("--json", action="store_true", help="print a list with an object per reply")
    parser.add_argument("--figure", metavar="FILE", help="also draw waterfall plots: .png, .svg or .pdf")
    options.add_model(parser)
    options.add_reading(parser)
    parser.set_defaults(run=_explain)

    parser = commands.add_parser(
        "serve",
        help="open a workbench in your browser",
        description="Try rewordings and make reports in a browser. It listens on 127.0.0.1 only, and keeps no text.",
    )
    parser.add_argument(
        "--port", type=_port, default=DEFAULT_PORT, metavar="N", help=f"(default: {DEFAULT_PORT}; 0 takes a free one)"
    )
    parser.add_argument("--open", action="store_true", help="open the page in your browser")
    options.add_model(parser)
    parser.set_defaults(run=_serve)


def _port(value: str) -> int:
    if not value.isdecimal() or int(value) > 65535:
        raise argparse.ArgumentTypeError(f"{value!r} is not a whole number from 0 to 65535")
    return int(value)


def _subject(args: argparse.Namespace) -> tuple[Any, list[str]]:
    """What holds the reply to explain, and the rewordings."""
    if bool(args.inputs) == (args.message is not None):
        problem = "there is both an INPUT and a --message" if args.inputs else "there is nothing to explain"
        raise InputError(problem, fix="Give --message TEXT --reply TEXT, or INPUT --id ID --turn N.")
    if args.inputs:
        return args.inputs, args.reply
    if (args.id, args.turn, args.system) != (None, None, None):
        raise InputError("--id, --turn and --system pick a reply from an INPUT", fix="Leave them out with --message.")
    if not args.message.strip() or not args.reply or not args.reply[0].strip():
        raise InputError("the message or the reply is missing or empty", fix="Give --message TEXT --reply TEXT.")
    from feedback_model.readers.given_text import from_messages

    typed = [{"role": "user", "content": args.message}, {"role": "assistant", "content": args.reply[0]}]
    return from_messages(typed, options.read_options(args)), args.reply[1:]


def _explain(args: argparse.Namespace) -> None:
    inputs, rewordings = _subject(args)
    from feedback_model.api.explaining import explain
    from feedback_model.model.store import load_model
    from feedback_model.report.explained.plain_text import as_text
    from feedback_model.report.explained.waterfall import check_figure, write_waterfalls
    from feedback_model.report.render.writing import jsonable

    if args.figure:
        check_figure(args.figure, args.inputs)
    model = load_model(args.model, dictionary=args.dictionary)
    chosen = {"id": args.id, "turn": args.turn, "system": args.system}
    found = explain(inputs, **chosen, rewordings=rewordings, model=model, options=options.read_options(args))
    if args.json:
        pairs = zip(found.replies, [None, *found.changes], strict=True)
        print(json.dumps(jsonable([{**asdict(reply), "change": change} for reply, change in pairs]), indent=2))
    else:
        print(as_text(found.prompt, found.replies, found.changes))
    if args.figure:
        write_waterfalls(found.replies, model.catalogue, args.figure)
        notice(f"Wrote {args.figure}.")


def _serve(args: argparse.Namespace) -> None:
    try:
        from feedback_model.app.server import serve
    except ModuleNotFoundError as error:
        fix = 'Run pip install ".[serve]" in your clone of the project.'
        raise InputError(f"the workbench needs {error.name}, which is not installed", fix=fix) from None
    from feedback_model.model.store import load_model

    serve(load_model(args.model, dictionary=args.dictionary), args.port, open_browser=args.open)
