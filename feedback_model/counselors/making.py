"""Make the counselor that the user asked for."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

from feedback_model.counselors.best_of import BestOf
from feedback_model.counselors.counselor import Counselor, FunctionCounselor, PromptedCounselor, ReplyFunction
from feedback_model.counselors.guided.instructions import LENGTH_CUES, check_by_reply
from feedback_model.counselors.guided.text import stock_prompt
from feedback_model.counselors.prompts import Prompt, load_prompt, parse_prompt
from feedback_model.errors import InputError
from feedback_model.llm.client import LLM
from feedback_model.notices import notice, warn
from feedback_model.readers.inputs import Inputs, read_conversations
from feedback_model.readers.options import ReadOptions

if TYPE_CHECKING:
    from feedback_model.model.model import Model

FilePath: TypeAlias = str | os.PathLike[str]
ModelChoice: TypeAlias = "FilePath | Model | None"
AIMS = ("score", "technique")


def check_counts(**counts: int | None) -> None:
    for name, count in counts.items():
        if count is not None and count < 1:
            raise InputError(f"{name} is {count}", fix="It must be 1 or more.")


def check_aim(aim: str) -> None:
    if aim not in AIMS:
        raise InputError(f"--aim is {aim!r}", fix=f"Give {' or '.join(AIMS)}.")


def as_list(choice: Any) -> Sequence[Any]:
    """One choice or several. No choice at all is `[None]`, which stands for the default."""
    return (choice or [None]) if isinstance(choice, list | tuple) else [choice]


@dataclass(frozen=True, kw_only=True)
class CounselorSettings:
    """The options of `make_counselor`, which describes them, but for the LLM and its prompt."""

    retrieve: Inputs | None = None
    counselor: Counselor | ReplyFunction | None = None
    match_length: bool = False
    best_of: int = 1
    aim: str = "score"
    model: ModelChoice = None
    dictionary: FilePath | None = None
    options: ReadOptions | None = None

    def __post_init__(self) -> None:
        check_counts(best_of=self.best_of)
        check_aim(self.aim)

    @cached_property
    def scorer(self) -> "Model":
        # Most replays need no model, and so need not wait for spaCy and XGBoost to be imported.
        from feedback_model.model.store import load_model

        return load_model(self.model, dictionary=self.dictionary)

    @cached_property
    def reference_model(self) -> "Model":
        """The model whose profile of human counselors is compared with: the scorer if it has one, else the default."""
        return self.scorer if "human" in self.scorer.references else CounselorSettings().scorer


def build_counselor(settings: CounselorSettings, llm: LLM | None, prompt: FilePath | Prompt | None) -> Counselor:
    drafters = _drafters(settings, llm, prompt or None)
    if settings.best_of > 1 or prompt == "guided":
        aim = settings.aim
        warn(f"These replies are steered by the model's {aim}, so a gain in {aim} is not independent evidence.")
    if settings.best_of == 1:
        return drafters[0]
    check_by_reply(settings.scorer, "--best-of")
    return BestOf(drafters, settings.scorer, settings.aim)


def check_aim_is_used(settings: CounselorSettings, prompts: Sequence[Any]) -> None:
    if settings.aim != "score" and settings.best_of == 1 and "guided" not in prompts:
        raise InputError("--aim steers only --best-of and the guided prompt", fix="Give one of them, or leave it out.")


def _drafters(settings: CounselorSettings, llm: LLM | None, prompt: FilePath | Prompt | None) -> Sequence[Counselor]:
    own = settings.counselor
    if sum(choice is not None for choice in (llm, settings.retrieve, own)) != 1:
        fix = "Give either --llm NAME --endpoint URL, or --retrieve CORPUS."
        raise InputError("exactly one counselor is needed", fix=fix)
    if llm is not None:
        chosen = _prompt(prompt or "plain", settings)
        return [PromptedCounselor(llm, chosen, sample) for sample in range(settings.best_of)]
    if prompt is not None or settings.match_length:
        raise InputError("--prompt and --match-length apply only to an LLM", fix="Leave them out, or give --llm.")
    if settings.retrieve is not None:
        return _retrievers(settings.retrieve, settings)
    if isinstance(own, Counselor) or callable(own):
        return [own if isinstance(own, Counselor) else FunctionCounselor(own)] * settings.best_of
    raise InputError(f"the counselor is a {type(own).__name__}", fix="Give a function of the messages.")


def _prompt(prompt: FilePath | Prompt, settings: CounselorSettings) -> Prompt:
    if prompt == "guided":
        # An instruction to say more or less would contradict the length that is asked for.
        text = stock_prompt(settings.scorer, settings.aim, without=LENGTH_CUES if settings.match_length else ())
        prompt = parse_prompt("guided" + f"-{settings.aim}" * (settings.aim != "score"), text)
    chosen = prompt if isinstance(prompt, Prompt) else load_prompt(prompt)
    if not settings.match_length:
        return chosen
    if not chosen.instructions:
        raise InputError("--match-length needs a prompt to ask in", fix="Give another --prompt than none.")
    reference = settings.reference_model.references["human"]
    words = round(reference["cues"]["words"][0])
    notice(f"Asking for about {words} words, the mean reply length of {reference['label']}.")
    return replace(chosen, name=f"{chosen.name}+matched", words=words)


def _retrievers(corpus: Inputs, settings: CounselorSettings) -> list[Counselor]:
    from feedback_model.counselors.retrieval import ReplyIndex, RetrievalCounselor

    given = settings.options or ReadOptions()
    labels = ReadOptions(seeker=given.seeker, counselor=given.counselor, skip_invalid=given.skip_invalid)
    try:
        conversations = list(read_conversations(corpus, replace(labels, columns=given.columns)))
    except InputError:
        if not given.columns:
            raise
        # The column names were meant for the input alone.
        conversations = list(read_conversations(corpus, labels))
    index = ReplyIndex(conversations)
    return [RetrievalCounselor(index, rank) for rank in range(settings.best_of)]
