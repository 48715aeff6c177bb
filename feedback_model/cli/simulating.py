"""`roles` and `simulate`."""

import argparse
from typing import Any

from feedback_model.cli import llm_options, options
from feedback_model.cli.options import Commands, positive_int
from feedback_model.errors import InputError
from feedback_model.notices import notice


def register(commands: Commands) -> None:
    _register_roles(commands)
    _register_simulate(commands)


def _register_roles(commands: Commands) -> None:
    parser = commands.add_parser(
        "roles",
        help="sample help-seeker roles, or read them from a file",
        description="Write role cards for `simulate`. No LLM is needed, unless they are to be written up as prose.",
    )
    parser.add_argument(
        "inputs", nargs="*", metavar="INPUT", help="ESC-Judge's roles, ESC-Eval's cards or a corpus with situations"
    )
    parser.add_argument("--count", type=positive_int, metavar="N", help="how many (default: 20, or all of an INPUT)")
    options.add_seed(parser)
    options.add_table_out(parser)
    options.add_reading(parser)
    llm_options.add_llm(parser, about="a model to write the cards up as prose", limit="at most N, whatever --count is")
    parser.set_defaults(run=_roles)


def _roles(args: argparse.Namespace) -> None:
    from feedback_model.api.simulating import make_roles
    from feedback_model.outputs.results import ANY_ROW, Usable, write_result
    from feedback_model.outputs.table_files import check_out

    check_out(args.out, inputs=[*args.inputs, args.metadata])
    llm = llm_options.llm_from(args)
    count = min(filter(None, (args.count, args.limit)), default=None)
    roles = make_roles(args.inputs or None, count=count, seed=args.seed, llm=llm, options=options.read_options(args))
    if not args.dry_run:
        written_up = Usable("prose_status", ("ok",), "the model wrote up no card")
        write_result(roles, args.out, written_up if llm else ANY_ROW)
    elif llm:
        llm_options.print_planned(llm)
    else:
        notice(f"Dry run: {len(roles):,} roles, which need no calls.")


def _register_simulate(commands: Commands) -> None:
    parser = commands.add_parser(
        "simulate",
        help="have a counselor talk to simulated seekers, or to you",
        description="Hold a conversation with each role, and write the table that `score`, `report` and `judge` read.",
    )
    parser.add_argument("roles", nargs="*", metavar="ROLES", help="a file from `roles`, or any that `roles` reads")
    parser.add_argument(
        "--exchanges",
        type=positive_int,
        default=10,
        metavar="N",
        help="the most replies in a conversation (default: 10)",
    )
    parser.add_argument(
        "--seeker", choices=("llm", "human"), default="llm", help="human: chat in the terminal and rate the replies"
    )
    parser.add_argument("--system", metavar="NAME", help="what to call the counselor (default: LLM+PROMPT)")
    llm_options.add_counselor(parser, repeat=True)
    llm_options.add_llm(parser, about="the counselor", repeat=True, limit="a seeded sample of this many roles")
    llm_options.add_second_llm(parser, "seeker", about="the model that plays the roles")
    options.add_seed(parser)
    options.add_model(parser)
    options.add_table_out(parser)
    parser.set_defaults(run=_simulate)


def _simulate(args: argparse.Namespace) -> None:
    from feedback_model.outputs.table_files import check_out

    check_out(args.out, inputs=[*args.roles, args.dictionary, args.retrieve, *(args.prompt or [])])
    shared = {name: getattr(args, name) for name in ("exchanges", "system", "limit", "model", "dictionary")}
    (_with_person if args.seeker == "human" else _with_llm)(args, shared | llm_options.counselor_options(args))


def _with_llm(args: argparse.Namespace, shared: dict[str, Any]) -> None:
    from feedback_model.api.simulating import simulate
    from feedback_model.outputs.results import Usable, write_result

    if not args.roles:
        raise InputError(
            "there are no roles", fix="Make some with `roles --count 20 --out roles.jsonl`, and name the file."
        )
    seeker = llm_options.second_llm_from(args, "seeker")
    if seeker is None:
        raise InputError("nobody plays the seeker", fix="Give --seeker-llm NAME, or --seeker human.")
    llms = llm_options.llms_from(args)
    table = simulate(args.roles, seeker_llm=seeker, llm=llms, seed=args.seed, **shared)
    if args.dry_run:
        llm_options.print_planned(seeker, *llms)
        notice("These counts are for conversations that run to the limit, with stand-ins for the messages.")
        return
    write_result(table, args.out, Usable("speaker", ("counselor",), "no conversation got as far as a whole reply"))


def _with_person(args: argparse.Namespace, shared: dict[str, Any]) -> None:
    from feedback_model.api.simulating import chat
    from feedback_model.readers.reading import counted

    if args.seeker_llm:
        raise InputError("--seeker human takes the place of --seeker-llm", fix="Leave out one of the two.")
    prompt, *others = shared.pop("prompt") or [None]
    if others or len(args.llm) > 1:
        raise InputError("a person talks to one counselor at a time", fix="Give one --llm and one --prompt.")
    llm = llm_options.llm_from(args)
    if args.dry_run and llm is None:
        notice("Dry run: without --llm there are no calls.")
        return
    table = chat(args.roles or None, out=args.out or "-", llm=llm, prompt=prompt, **shared)
    if args.dry_run:
        llm_options.print_planned(llm)
    elif args.out and len(table):
        ratings = int(table["feedback"].count()) if "feedback" in table else 0
        notice(f"{args.out} holds {counted(len(table), 'message')} and {counted(ratings, 'rating')}.")
