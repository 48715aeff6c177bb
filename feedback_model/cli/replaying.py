"""`prompt`, `replay` and `experiment`: improve a counselor's replies, and test the improvement."""

import argparse
from pathlib import Path

from feedback_model.cli import llm_options, options
from feedback_model.cli.options import Commands, positive_int, read_options
from feedback_model.errors import InputError
from feedback_model.notices import notice


def register(commands: Commands) -> None:
    _register_prompt(commands)
    _register_replay(commands)
    _register_experiment(commands)


def _register_prompt(commands: Commands) -> None:
    parser = commands.add_parser(
        "prompt",
        help="write a prompt from the model's explanations",
        description="Write the guided prompt as editable text, with the evidence for each instruction. Given a "
        "system's transcripts, it asks for the behaviours in which that system trails human counselors. "
        "It calls no LLM.",
    )
    parser.add_argument("inputs", nargs="*", metavar="INPUT", help="a system's transcripts (optional)")
    options.add_reading(parser)
    options.add_replies(parser)
    options.add_model(parser)
    parser.add_argument("--system", metavar="NAME", help="the system to write for, if the input has several")
    parser.add_argument("--prompt", metavar="FILE", help="your existing prompt, to which the changes are added")
    llm_options.add_aim(parser, "the prompt is")
    parser.add_argument("--out", metavar="FILE", help="a text file (default: standard output)")
    parser.set_defaults(run=_prompt)


def _prompt(args: argparse.Namespace) -> None:
    from feedback_model.api.replaying import guided_prompt
    from feedback_model.outputs.places import check_file
    from feedback_model.outputs.results import write_document
    from feedback_model.outputs.table_files import print_utf8

    model_files = list(Path(args.model).rglob("*")) if args.model else []
    check_file(args.out, [args.inputs, args.replies, args.metadata, args.dictionary, args.prompt, model_files])
    text = guided_prompt(
        args.inputs or None,
        replies=args.replies or None,
        system=args.system,
        model=args.model,
        dictionary=args.dictionary,
        options=read_options(args),
        prompt=args.prompt,
        aim=args.aim,
    )
    if args.out in (None, "-"):
        print_utf8([text])
        return
    # A prompt is there to be edited, so any other text is kept.
    write_document(text, args.out, mark=text)


def _register_replay(commands: Commands) -> None:
    parser = commands.add_parser(
        "replay",
        help="have an LLM, or retrieval, answer real contexts",
        description="Ask for a reply at each counselor turn, given only the conversation before it. The result is a "
        "table of alternatives, which `score` and `report` take through --replies. The INPUT hard-openings is a "
        "built-in set of hard first messages; for those the result is transcripts, which `check` compares.",
    )
    options.add_inputs(parser)
    parser.add_argument(
        "--openings", action="store_true", help="answer each conversation's last message instead, and write transcripts"
    )
    llm_options.add_counselor(parser, repeat=True)
    llm_options.add_llm(parser, limit="stop after the first N turns")
    parser.add_argument("--sample", type=positive_int, metavar="N", help="answer a seeded sample of N turns")
    options.add_seed(parser)
    parser.add_argument("--system", metavar="NAME", help="what to call the replies (default: LLM+PROMPT)")
    options.add_model(parser)
    options.add_table_out(parser)
    parser.set_defaults(run=_replay)


def _replay(args: argparse.Namespace) -> None:
    from feedback_model.api.replaying import replay
    from feedback_model.outputs.results import ANSWERED, write_result
    from feedback_model.outputs.table_files import check_out

    check_out(args.out, inputs=[*args.inputs, args.metadata, args.dictionary, args.retrieve, *(args.prompt or [])])
    llm = llm_options.llm_from(args)
    if args.dry_run and llm is None and args.retrieve:
        notice("Dry run: --retrieve makes no calls.")
        return
    table = replay(
        args.inputs,
        llm=llm,
        **llm_options.counselor_options(args),
        sample=args.sample,
        limit=args.limit,
        seed=args.seed,
        system=args.system,
        model=args.model,
        dictionary=args.dictionary,
        options=read_options(args),
        openings=args.openings,
    )
    if args.dry_run:
        llm_options.print_planned(llm)
        return
    write_result(table, args.out, ANSWERED)


def _register_experiment(commands: Commands) -> None:
    parser = commands.add_parser(
        "experiment",
        help="test the four prompts on held-out conversations",
        description="Derive the guided prompt on four fifths of the conversations, have an LLM answer the rest with "
        "each prompt, and report the paired differences. `study --llm` does this on ESConv, within the whole study.",
    )
    options.add_inputs(parser)
    llm_options.add_llm(parser, limit="held-out contexts, one per conversation (default: 200)")
    parser.add_argument(
        "--by", action="append", metavar="COLUMN", help="compare within this metadata (default: ESConv's, if present)"
    )
    options.add_seed(parser)
    options.add_model(parser)
    llm_options.add_aim(parser, "the guided prompt is")
    parser.add_argument("--out", required=True, metavar="DIR", help="the report's folder; it holds no transcript text")
    parser.add_argument("--replies-out", metavar="FILE", help="also write the LLM's replies, as `replay` does")
    parser.set_defaults(run=_experiment)


def _experiment(args: argparse.Namespace) -> None:
    from feedback_model.api.experiment import write_experiment

    llm = llm_options.llm_from(args)
    if llm is None:
        raise InputError("the experiment needs an LLM", fix="Give --llm NAME --endpoint URL.")
    write_experiment(
        args.inputs,
        args.out,
        llm=llm,
        limit=args.limit,
        by=args.by,
        seed=args.seed,
        replies_out=args.replies_out,
        aim=args.aim,
        model=args.model,
        dictionary=args.dictionary,
        options=read_options(args),
    )
    if args.dry_run:
        llm_options.print_planned(llm)
