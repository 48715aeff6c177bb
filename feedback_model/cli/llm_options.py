"""Flags of the commands that call an LLM."""

import argparse
from typing import TYPE_CHECKING, Any

from feedback_model.cli.options import positive_int
from feedback_model.errors import InputError

if TYPE_CHECKING:
    from feedback_model.llm.client import LLM

_SETTINGS = ("temperature", "max_tokens", "concurrency", "timeout", "retries", "store", "dry_run")


def add_llm(
    parser: argparse.ArgumentParser, *, about: str = "the model's name", repeat: bool = False, limit: str | None = None
) -> None:
    """--llm, --endpoint and how to call it. `repeat` allows several models; `limit` is the help for a --limit flag."""
    group = parser.add_argument_group("LLM")
    group.add_argument("--llm", action="append", default=[], metavar="NAME", help=about + "; may be repeated" * repeat)
    group.add_argument(
        "--endpoint",
        action="append",
        default=[],
        metavar="URL",
        help="where the text is sent: an OpenAI-compatible server, or `openai`" + "; one, or one per --llm" * repeat,
    )
    group.add_argument(
        "--key-env",
        action="append",
        default=[],
        metavar="VARIABLE",
        help="the environment variable with the key (default: OPENAI_API_KEY for openai or this machine, else none)"
        + "; one per --endpoint, with - for the default" * repeat,
    )
    group.add_argument("--temperature", type=float, metavar="T", help="from 0 to 2 (default: the command's own)")
    group.add_argument("--max-tokens", type=positive_int, metavar="N", help="per answer (default: the command's own)")
    group.add_argument("--concurrency", type=positive_int, metavar="N", help="calls at once (default: 4)")
    group.add_argument("--timeout", type=float, metavar="SECONDS", help="to wait for an answer (default: 300)")
    group.add_argument("--retries", type=int, metavar="N", help="after a fault that may pass (default: 4)")
    group.add_argument(
        "--store", metavar="DIR", help="where finished calls are kept (default: FEEDBACK_MODEL_STORE, then your cache)"
    )
    group.add_argument("--dry-run", action="store_true", help="show the prompts and count the calls; send nothing")
    if limit:
        group.add_argument("--limit", type=positive_int, metavar="N", help=limit)


def add_second_llm(parser: argparse.ArgumentParser, role: str, *, about: str) -> None:
    """--ROLE-llm, with an endpoint and a key of its own. It shares the other settings of `add_llm`."""
    group = parser.add_argument_group(f"the {role}'s LLM")
    group.add_argument(f"--{role}-llm", metavar="NAME", help=about)
    group.add_argument(f"--{role}-endpoint", metavar="URL", help="(default: --endpoint)")
    group.add_argument(f"--{role}-key-env", metavar="VARIABLE", help="(default: --key-env, at the same endpoint only)")


def add_counselor(parser: argparse.ArgumentParser, *, repeat: bool = False) -> None:
    """The flags that say how the counselor replies. `repeat` allows several prompts."""
    group = parser.add_argument_group("counselor")
    group.add_argument(
        "--prompt",
        action="append" if repeat else "store",
        metavar="PROMPT",
        help="plain (the default), rtf, hill, guided, a text file, or none for a chatbot with its own"
        + "; may be repeated" * repeat,
    )
    group.add_argument("--match-length", action="store_true", help="ask for replies of the human reference length")
    group.add_argument("--retrieve", metavar="CORPUS", help="use no LLM: pick replies from these transcripts")
    group.add_argument(
        "--best-of", type=positive_int, default=1, metavar="N", help="draft N replies and keep the safest and best"
    )
    add_aim(group, "--best-of and the guided prompt are")


def add_aim(parser: argparse._ActionsContainer, steered: str) -> None:
    parser.add_argument(
        "--aim", choices=("score", "technique"), default="score", help=f"what {steered} to raise (default: score)"
    )


def counselor_options(args: argparse.Namespace) -> dict[str, Any]:
    """The flags of `add_counselor`, as keyword arguments of `make_counselor`."""
    return {name: getattr(args, name) for name in ("prompt", "match_length", "retrieve", "best_of", "aim")}


def llms_from(args: argparse.Namespace) -> list["LLM"]:
    """An LLM for each --llm."""
    endpoints = _endpoints(args)
    if args.llm and len(endpoints) not in (1, len(args.llm)):
        raise InputError(
            f"there are {len(endpoints)} --endpoint for {len(args.llm)} --llm", fix="Give one, or one for each."
        )
    return [_build(args, name, *endpoints[index % len(endpoints)]) for index, name in enumerate(args.llm)]


def llm_from(args: argparse.Namespace) -> "LLM | None":
    """The one --llm, or None if there is none."""
    if len(args.llm) > 1:
        raise InputError("this command takes one --llm", fix="Run it once for each model.")
    return next(iter(llms_from(args)), None)


def second_llm_from(args: argparse.Namespace, role: str) -> "LLM | None":
    """The --ROLE-llm, or None. A key follows it only to the endpoint that the key was given for."""
    name, endpoint, key_env = (getattr(args, f"{role}_{flag}") for flag in ("llm", "endpoint", "key_env"))
    if name is None:
        return None
    shared = dict(_endpoints(args))
    if endpoint is None and len(shared) > 1:
        raise InputError(f"--{role}-llm could be at any of the endpoints", fix=f"Give --{role}-endpoint.")
    endpoint = endpoint or next(iter(shared))
    return _build(args, name, endpoint, key_env or shared.get(endpoint))


def print_planned(*llms: "LLM | None") -> None:
    """After a dry run, put the prompts on standard output."""
    calls = [(llm.name, call) for llm in llms if llm for call in llm.planned.values()]
    for number, (name, call) in enumerate(calls, 1):
        print(f"=== Call {number} of {len(calls)}: {name}, temperature {call.temperature:g}, {call.max_tokens} tokens")
        for message in call.messages:
            print(f"--- {message['role']}\n{message['content']}")
        print()


def _endpoints(args: argparse.Namespace) -> list[tuple[str, str | None]]:
    endpoints = args.endpoint or [""]
    if args.key_env and len(args.key_env) != len(endpoints):
        raise InputError(
            f"there are {len(args.key_env)} --key-env for {len(args.endpoint)} --endpoint",
            fix="Give one for each, with - where the default will do.",
        )
    keys = [None if key == "-" else key for key in args.key_env or ["-"] * len(endpoints)]
    return list(zip(endpoints, keys, strict=True))


def _build(args: argparse.Namespace, name: str, endpoint: str, key_env: str | None) -> "LLM":
    from feedback_model.llm.client import LLM

    settings = {setting: getattr(args, setting) for setting in _SETTINGS if getattr(args, setting) is not None}
    return LLM(name, endpoint=endpoint, key_env=key_env, **settings)
