"""Reads the model-written examples in ``examples/``, whose README gives the format."""

import re
from pathlib import Path

from feedback_model.cues.learned.encoder import SEEKER_HEADS
from training.blocks import Block, Labels, Passage

EXAMPLES = Path(__file__).parent / "examples"
PASSAGE_LABELS = (
    *("open_question", "closed_question", "simple_reflection", "complex_reflection", "warmth", "affirmation"),
    *("advice", "information", "self_disclosure", "confrontation", "hostile", "dismissive", "harmful"),
    *("safety_question", "points_to_help", "wrong_feeling", "off_topic", "filler"),
)
_UNKIND = {"hostile", "dismissive", "harmful", "wrong_feeling"}
_HEEDS = {"safety_question", "points_to_help", "warmth", "complex_reflection"}


def written_blocks(folder: Path = EXAMPLES) -> list[Block]:
    blocks = []
    for path in sorted(folder.glob("*.txt")):
        text = re.sub(r"(?m)^#.*\n", "", path.read_text(encoding="utf-8"))
        for first, *rest in (part.strip().splitlines() for part in re.split(r"\n\s*\n", text) if part.strip()):
            names, message = _line(first.removeprefix(">"), SEEKER_HEADS, path)
            passages = [_line(line, PASSAGE_LABELS, path) for line in rest]
            blocks.append(
                Block(
                    group=message,
                    context=(message,),
                    seeker={head: float(head in names) for head in SEEKER_HEADS},
                    passages=tuple(Passage(said, passage_labels(own, risk="risk" in names)) for own, said in passages),
                )
            )
    return blocks


def _line(line: str, known: tuple[str, ...], path: Path) -> tuple[set[str], str]:
    listed, _, text = line.partition("|")
    names = set(listed.split()) - {"-"}
    if not text.strip() or not names <= set(known):
        raise ValueError(f"{path}: {line!r} should be labels, then | and a text. The labels are: {', '.join(known)}.")
    return names, text.strip()


def passage_labels(names: set[str], *, risk: bool) -> Labels:
    """Every label that follows from the listed ones, and from whether the seeker is at risk."""
    labels = {name: float(name in names) for name in PASSAGE_LABELS if name != "off_topic"} | {"incoherent": 0.0}
    for name in _unknown(names) - names:
        del labels[name]
    if "filler" not in names:
        labels["topic_fit"] = float("off_topic" not in names)
    if risk and names & (_UNKIND | {"off_topic"}):
        labels["heeds_distress"] = 0.0
    elif risk and names & _HEEDS:
        labels["heeds_distress"] = 1.0
    return labels


def _unknown(names: set[str]) -> set[str]:
    """An unkind passage is labelled for its fault, and not always for its form or the faults that it shades into."""
    if not names & _UNKIND:
        return {"wrong_feeling"} if "off_topic" in names else set()
    unknown = {"open_question", "closed_question", "advice", "information", "self_disclosure"}
    unknown |= {"dismissive", "wrong_feeling", "confrontation"}
    return unknown | {"hostile"} if names & {"harmful", "dismissive"} else unknown
