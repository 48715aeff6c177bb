"""Test a counselor that has no transcripts yet: make roles, and let it talk to simulated seekers or to a person."""

import itertools
import os
import secrets
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from typing import Any

import pandas as pd

from feedback_model.api.replaying import make_counselor
from feedback_model.conversation import SEEKER, Message
from feedback_model.counselors.counselor import Counselor, ReplyFunction
from feedback_model.counselors.making import (
    CounselorSettings,
    FilePath,
    ModelChoice,
    as_list,
    build_counselor,
    check_aim_is_used,
    check_counts,
)
from feedback_model.counselors.prompts import Prompt
from feedback_model.errors import InputError
from feedback_model.llm.client import LLM
from feedback_model.notices import notice, warn
from feedback_model.outputs.table_files import check_out, write_table
from feedback_model.readers.inputs import Inputs
from feedback_model.readers.options import ReadOptions
from feedback_model.readers.user_table import open_sheets
from feedback_model.simulation.cards import read_cards, sample_cards, write_up
from feedback_model.simulation.roles import sample_roles
from feedback_model.simulation.simulate import (
    FAREWELL,
    LIMIT,
    STAND_IN,
    Session,
    hold_conversations,
    open_sessions,
    to_rows,
)
from feedback_model.simulation.terminal import chat_in_terminal

HUMAN = "human"
DEFAULT_ROLES = 20
DEFAULT_EXCHANGES = 10


def make_roles(
    inputs: Inputs | None = None,
    *,
    count: int | None = None,
    seed: int = 0,
    llm: LLM | None = None,
    options: ReadOptions | None = None,
) -> pd.DataFrame:
    """A row per help-seeker role, with its `role_id` and the `card` that a simulated seeker is given.

    Without `inputs`, `count` roles (default: 20) are sampled from the built-in lists. `inputs` may be our own roles,
    ESC-Judge's, ESC-Eval's cards, or anything with a `situation`; `count` then takes a seeded sample. With `llm` the
    cards are written up as prose.

    >>> make_roles(count=2, seed=7).role_id.tolist()
    ['role-7-001', 'role-7-002']
    """
    check_counts(count=count)
    if inputs is None:
        roles = sample_roles(count or DEFAULT_ROLES, seed=seed)
    else:
        roles = sample_cards(read_cards(inputs, options), count, seed)
        if count and len(roles) < count:
            warn(f"There are only {len(roles):,} roles to take {count:,} from.")
    return write_up(roles, llm) if llm else roles


def simulate(
    roles: Inputs,
    *,
    seeker_llm: LLM,
    llm: LLM | Sequence[LLM] | None = None,
    prompt: FilePath | Prompt | Sequence[FilePath | Prompt] | None = None,
    counselor: Counselor | ReplyFunction | None = None,
    retrieve: Inputs | None = None,
    match_length: bool = False,
    best_of: int = 1,
    exchanges: int = DEFAULT_EXCHANGES,
    system: str | None = None,
    limit: int | None = None,
    seed: int = 0,
    model: ModelChoice = None,
    dictionary: FilePath | None = None,
    aim: str = "score",
) -> pd.DataFrame:
    """Have each candidate hold its own conversation with each role, played by `seeker_llm`.

    A candidate is each `llm` with each `prompt`, or `retrieve`, or `counselor`, a function from chat messages to the
    reply; see `make_counselor`. It never sees the card. `limit` takes a seeded sample of the roles.

    Gives the project's table, with the role as `conversation_id`. `ending` is `farewell`, `limit` (after `exchanges`),
    or the side and the fault, such as `counselor_truncated`: the conversation then stops before the failed turn.
    """
    check_counts(exchanges=exchanges)
    cards = sample_cards(read_cards(roles), limit, seed)
    settings = CounselorSettings(
        retrieve=retrieve,
        counselor=counselor,
        match_length=match_length,
        best_of=best_of,
        aim=aim,
        model=model,
        dictionary=dictionary,
    )
    check_aim_is_used(settings, as_list(prompt))
    candidates = [build_counselor(settings, one, each) for one in as_list(llm) for each in as_list(prompt)]
    names = [system or candidate.name for candidate in candidates]
    if len(set(names)) < len(names):
        fix = "Give each model and prompt once, and use --system with one candidate only."
        raise InputError(f"two candidates would be called {Counter(names).most_common(1)[0][0]!r}", fix=fix)
    tables = []
    with ExitStack() as runs:
        for each in filter(None, (seeker_llm, *as_list(llm))):
            runs.enter_context(each.run())
        for name, candidate in zip(names, candidates, strict=True):
            sessions = open_sessions(cards, seeker=seeker_llm.name)
            hold_conversations(sessions, candidate, seeker_llm, exchanges=exchanges)
            if not seeker_llm.dry_run:
                _tell_endings(name, sessions)
            tables.append(to_rows(sessions, name))
    return pd.concat(tables, ignore_index=True)


def _tell_endings(name: str, sessions: Sequence[Session]) -> None:
    endings = Counter(session.ending for session in sessions)
    farewells, limits = endings.pop(FAREWELL, 0), endings.pop(LIMIT, 0)
    notice(f"{name}: {farewells:,} of {len(sessions):,} ended at a farewell, and {limits:,} at the limit.")
    if endings:
        listed = ", ".join(f"{count:,} {ending}" for ending, count in endings.items())
        hint = " Raise --max-tokens." * any(ending.endswith("truncated") for ending in endings)
        warn(f"{name}: {endings.total():,} broke off ({listed}). Their failed turns are not in the text column.{hint}")


def chat(
    roles: Inputs | None = None,
    *,
    out: FilePath | None = None,
    llm: LLM | None = None,
    exchanges: int = DEFAULT_EXCHANGES,
    system: str | None = None,
    limit: int | None = None,
    **counselor: Any,
) -> pd.DataFrame:
    """Let the person at the terminal be the seeker and rate each reply from 1 to 5. Gives a table that `train` reads.

    With `roles` the person plays each in turn. `limit` is the most conversations to hold, and `llm` and the remaining
    options go to `make_counselor`. `out` is saved after every message; chats already in it are kept, and their roles
    are not played again. With `out="-"` the table is printed at the end.
    """
    check_counts(exchanges=exchanges, limit=limit)
    check_out(out)
    candidate = make_counselor(llm=llm, **counselor)
    name, earlier = system or candidate.name, _earlier_chats(out)
    waiting = itertools.islice(_waiting(roles, set(earlier.loc[earlier["system"] == name, "conversation_id"])), limit)
    sessions: list[Session] = []

    def table() -> pd.DataFrame:
        spoken = [session for session in sessions if session.messages]
        parts = [earlier] * bool(len(earlier)) + ([to_rows(spoken, name)] if spoken else [])
        return pd.concat(parts, ignore_index=True) if parts else earlier

    def started() -> Iterator[Session]:
        for session in waiting:
            sessions.append(session)
            yield session

    def save() -> None:
        if out not in (None, "-") and len(rows := table()):
            write_table(rows, out)

    with ExitStack() as stack:
        if llm:
            stack.enter_context(llm.run())
        if llm and llm.dry_run:
            candidate.respond([Session("", messages=[Message(SEEKER, STAND_IN)]).context(name)])
            return earlier
        if out == "-":
            stack.callback(lambda: write_table(table()))
        chat_in_terminal(started(), candidate, exchanges=exchanges, save=save)
    return table()


def _waiting(roles: Inputs | None, played: set[str]) -> Iterator[Session]:
    if roles is None:
        # Random ids keep the files of several people apart when they are joined for training.
        return (Session(f"chat-{secrets.token_hex(4)}", about={"seeker_llm": HUMAN}) for _ in itertools.count())
    sessions = [session for session in open_sessions(read_cards(roles), seeker=HUMAN) if session.id not in played]
    if not sessions:
        notice("Every role has been played with this counselor.")
    return iter(sessions)


def _earlier_chats(out: FilePath | None) -> pd.DataFrame:
    if out in (None, "-") or not os.path.exists(str(out)) or not os.path.getsize(str(out)):
        return pd.DataFrame(columns=["conversation_id", "speaker", "text", "feedback", "system"])
    (sheet,) = open_sheets(out)
    if (
        not {"conversation_id", "system", "seeker_llm"} <= set(sheet.cells)
        or (sheet.cells["seeker_llm"] != HUMAN).any()
    ):
        raise InputError("this holds something other than earlier chats", file=out, fix="Choose another --out.")
    notice(f"Adding to the chats in {out}.")
    return sheet.cells.assign(feedback=sheet.numbers("feedback")) if "feedback" in sheet.cells else sheet.cells
