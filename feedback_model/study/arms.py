"""The study's systems, and which are compared with which."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from feedback_model.analysis.audit.findings import Sample
from feedback_model.conversation import Alternative, Conversation, Rating
from feedback_model.corpora import annomi, mibot, welivita
from feedback_model.corpora.joins import KANG, NEXT_QUESTION, join_kang, join_next_question
from feedback_model.corpora.loaders import load_corpus
from feedback_model.errors import InputError
from feedback_model.readers.given import Inputs, as_inputs
from feedback_model.readers.sheets import read_sheet

CORPORA = ("esconv", "mibot", "annomi", "kang2024", "next-question")
HUMANS, THERAPISTS, MIBOT = "ESConv humans", "AnnoMI therapists", "GPT-4o (MIBot)"
WELIVITA_HUMANS, *WELIVITA_LLMS = (f"{arm} (Welivita)" for arm in welivita.ARMS)
_GPT_4O = re.compile(r"gpt[-_ ]?4o(?![-_ ]?mini)", re.IGNORECASE)

Pair = tuple[str, str]


@dataclass(frozen=True)
class Arms:
    """`pairs` are (humans, LLM). `own` names the user's systems, and `joins` counts the published replies."""

    corpora: dict[str, list[Conversation]]
    pairs: list[Pair]
    own: list[str]
    joins: pd.DataFrame
    told_to_ask: tuple[str, ...] = tuple(NEXT_QUESTION)

    @property
    def conversations(self) -> list[Conversation]:
        return [each for corpus in self.corpora.values() for each in corpus]

    @property
    def main(self) -> Pair:
        """The pair closest to the paper's: the user's own GPT-4o replies if there are any, and otherwise MIBot."""
        return HUMANS, next((system for system in self.own if _GPT_4O.search(system)), MIBOT)

    def label(self, pair: Pair) -> str:
        """The LLM, and the humans unless they are ESConv's or those of its own corpus."""
        return pair[1] if pair[0] in (HUMANS, WELIVITA_HUMANS) else f"{pair[1]} against {pair[0]}"


def load_humans(folder: Path, replies: Inputs | None = None) -> list[Conversation]:
    """ESConv's main file, with the user's replies. The failed conversations were selected for bad outcomes."""
    read = load_corpus("esconv", folder, system=_name_in(replies), replies=replies)
    return [replace(each, system=HUMANS) for each in read]


def _name_in(replies: Inputs | None) -> str:
    """What the replies call ESConv's counselors: `replay human=ESConv.json` leaves "human" in `source_system`."""
    for given in as_inputs(replies):
        for name in read_sheet(given.value).get("source_system", ()):
            if name.strip() not in ("", "ESConv"):
                return name.strip()
    return HUMANS


def _welivita(folder: Path) -> list[Conversation]:
    """The humans' exchanges, with GPT-4's replies as their alternatives. Each reply keeps its rating and its rater."""
    merged: dict[str, Conversation] = {}
    for each in welivita.load(folder):
        opener, reply = each.messages
        assert reply.feedback is not None
        ratings = (Rating(reply.feedback, each.metadata["rater"]),)
        if each.id in merged:
            other = Alternative(f"{each.system} (Welivita)", 1, reply.text, reply.feedback, ratings)
            merged[each.id].alternatives.append(other)
        else:
            merged[each.id] = Conversation(WELIVITA_HUMANS, each.id, [opener, replace(reply, ratings=ratings)])
    return list(merged.values())


def assemble_arms(
    humans: list[Conversation], folder: Path, *, with_welivita: bool = True, sample: int | None = None, seed: int = 0
) -> Arms:
    """Join the published replies to `humans`, and add the other corpora. `sample` keeps that many of each."""
    own = _answering(humans)
    if taken := {HUMANS, THERAPISTS, MIBOT, KANG, *NEXT_QUESTION, WELIVITA_HUMANS, *WELIVITA_LLMS}.intersection(own):
        raise InputError(
            f"the study has a system {min(taken)!r} of its own", fix="Name yours with --replies NAME=FILE."
        )
    humans = [replace(each, alternatives=list(each.alternatives)) for each in humans]
    joins = pd.DataFrame([join_kang(humans, folder), *join_next_question(humans, folder)])
    corpora = {
        "esconv": humans,
        "mibot": [replace(each, system=MIBOT) for each in mibot.load(folder)],
        "annomi": [replace(each, system=THERAPISTS) for each in annomi.load(folder)],
        **({"welivita": _welivita(folder)} if with_welivita else {}),
    }
    corpora = {name: sampled(corpus, sample, seed) for name, corpus in corpora.items()}
    present = _answering(corpora["esconv"])
    paired = [(HUMANS, system) for system in (*own, KANG, *NEXT_QUESTION) if system in present]
    paired += [(WELIVITA_HUMANS, system) for system in WELIVITA_LLMS if with_welivita]
    own = [system for system in own if system in present]
    return Arms(corpora, [(HUMANS, MIBOT), (THERAPISTS, MIBOT), *paired], own, joins)


def _answering(conversations: list[Conversation]) -> list[str]:
    return list(dict.fromkeys(other.system for each in conversations for other in each.alternatives))


def sampled(conversations: list[Conversation], size: int | None, seed: int) -> list[Conversation]:
    if size is None:
        return conversations
    sample = Sample(size, seed)
    # Few conversations have published replies, and a plain sample would leave the paired arms empty.
    for each in [each for each in conversations if each.alternatives] or conversations:
        sample.offer(each)
    return sample.conversations()
