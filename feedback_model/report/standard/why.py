"""Why one system scores higher, in sentences with a subject, and with a real example."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from feedback_model.analysis.explanation.examples import find_example
from feedback_model.analysis.findings import Findings
from feedback_model.analysis.ratings.atlas import shipped_atlas
from feedback_model.cues.cue import Cue
from feedback_model.report.render.cells import number, shortened
from feedback_model.report.render.page import Block, Note, Quote
from feedback_model.report.standard.pairs import Pair
from feedback_model.report.standard.wording import listed, points, single_exchanges
from feedback_model.stats.intervals import ALPHA

# A cue is worth a sentence at this share of the largest cue's part in the gap, and at this share of the scale.
_NOTABLE, _SMALLEST = 0.1, 0.00125
# And the earlier replies, or the context, at this share of all parts.
_NOTABLE_GROUP = 0.3
_MAIN = 0.25
_PROMPT = 130
_COUNTED = ("words", "sentences", "per 100 words")
_GROUPS = {
    "history": "What {subject} did earlier in a conversation {effect}.{chiefly}",
    "context": "What the seekers said, and when, {effect} for {subject}. That is not the counselor’s doing.",
}


@dataclass(frozen=True)
class Difference:
    """How a pair differs in one cue, seen from the side that is the sentence's subject."""

    cue: Cue
    own: float
    other: float
    points: float


def subject_of(pair: Pair) -> tuple[str, str, int]:
    """Who the sentences are about, the other side, and the sign that turns `b` less `a` into the subject's view."""
    if pair.is_reference or not pair.row["mean_difference"] < 0:
        return pair.b, pair.a, 1
    return pair.a, pair.b, -1


def differences(findings: Findings, pair: Pair, most: int, group: str = "reply") -> list[Difference]:
    """A group's cues with the largest part in the gap. Each differs clearly, or is a main part of a clear gap."""
    sign, catalogue = subject_of(pair)[2], findings.model.catalogue
    parts = pair.gap[(pair.gap["level"] == "cue") & (pair.gap["group"] == group)]
    rows = parts[["name", "contribution"]].merge(pair.cues, left_on="name", right_on="cue")
    low, high = findings.model.scale
    least = max(_NOTABLE * rows["contribution"].abs().max(), _SMALLEST * (high - low))
    told = ~(rows["p"] >= ALPHA)
    if pair.row["p"] < ALPHA:
        told |= rows["contribution"] / pair.row["mean_difference"] >= _MAIN
    rows = rows[(rows["difference"].abs() > 0) & told & (rows["contribution"].abs() >= least)]
    named: dict[str, Difference] = {}
    for row in rows.to_dict("records"):
        cue, (own, other) = catalogue[row["cue"]], (row["mean_b"], row["mean_a"])[::sign]
        # Two measures of one behaviour would say the same thing twice.
        named.setdefault(cue.plain.does, Difference(cue, own, other, sign * row["contribution"]))
    return list(named.values())[:most]


def how_often(own: float, other: float) -> str:
    """A ratio of shares in words, or nothing where it would be strained.

    >>> how_often(0.6, 0.29), how_often(0.1, 0.21), how_often(0.5, 0.4), how_often(0.5, 0.001)
    ('twice as often', 'half as often', '', '')
    """
    if min(own, other) < 0.03:
        return ""
    ratio = max(own, other) / min(own, other)
    times = round(ratio)
    if not 2 <= times <= 5 or abs(ratio - times) > 0.15 * times:
        return ""
    words = ("twice", "three times", "four times", "five times"), ("half", "a third", "a quarter", "a fifth")
    return f"{words[int(own < other)][times - 2]} as often"


def _shares(findings: Findings, pair: Pair, it: Difference) -> tuple[float, float] | None:
    """Each side's share of replies that do it, if the cue is something that a reply does or does not."""
    if it.cue.unit == "0 or 1":
        return it.own, it.other
    if it.cue.unit != "probability" or pair.is_reference or not it.cue.plain.higher.endswith("more often"):
        return None
    values = findings.data.values(it.cue.name)
    does = np.where(np.isnan(values), np.nan, values >= 0.5)
    other, own = findings.data.contrast(pair.a, pair.b).means(does)[:: subject_of(pair)[2]]
    return (own, other) if (own - other) * (it.own - it.other) > 0 and findings.model.level == "reply" else None


def _phrase(findings: Findings, pair: Pair, it: Difference, *, figures: bool) -> str:
    plain = it.cue.plain
    phrase, detail = plain.higher if it.own > it.other else plain.lower, ""
    if shares := _shares(findings, pair, it):
        often = how_often(*shares) * plain.higher.endswith("more often")
        phrase = f"{plain.does} {often}" if often else phrase
        detail = f" (in {shares[0]:.0%} of replies against {shares[1]:.0%})"
    elif it.cue.unit in _COUNTED:
        detail = f" ({it.own:.1f} against {it.other:.1f} {it.cue.unit})"
    return phrase + detail * figures


def _effect(change: float) -> str:
    return f"{'adds' if change > 0 else 'costs'} {points(abs(change))}"


def _sentence(findings: Findings, pair: Pair, it: Difference) -> str:
    held = shipped_atlas().held(it.cue.name, it.points * (it.own - it.other))
    elsewhere = f" With real ratings, that {held}." if held else ""
    return f"{subject_of(pair)[0]} {_phrase(findings, pair, it, figures=True)}, which {_effect(it.points)}.{elsewhere}"


def _other_groups(findings: Findings, pair: Pair) -> list[str]:
    """What is not the doing of the reply itself, where it is a good part of the gap."""
    subject, _, sign = subject_of(pair)
    groups = pair.gap[pair.gap["level"] == "group"].set_index("group")["contribution"]
    sizes = {group: sign * float(groups.get(group, 0)) for group in _GROUPS}
    if single_exchanges(findings):
        sizes = {"context": sum(sizes.values())}
    least = max(_NOTABLE_GROUP * groups.abs().sum(), 0.005)
    earlier = [it for it in differences(findings, pair, 1, "history") if it.points * sizes.get("history", 0) > 0]
    chiefly = "".join(f" Above all, it {_phrase(findings, pair, it, figures=False)}." for it in earlier)
    return [
        _GROUPS[group].format(subject=subject, effect=_effect(size), chiefly=chiefly)
        for group, size in sizes.items()
        if abs(size) >= least
    ]


def why(findings: Findings, pair: Pair) -> list[str]:
    """A sentence for each of the leading cues, and for the rest of the gap where it is large."""
    subject, other, _ = subject_of(pair)
    sentences = [_sentence(findings, pair, it) for it in differences(findings, pair, 3)]
    nothing = f"No cue that the model uses clearly tells the replies of {subject} from those of {other}."
    return [*(sentences or [nothing]), *_other_groups(findings, pair)]


def why_in_brief(findings: Findings, pair: Pair) -> str:
    """One sentence, for a first screen with several pairs."""
    subject, other, _ = subject_of(pair)
    named = differences(findings, pair, 2)
    phrases = [f"{_phrase(findings, pair, it, figures=False)} ({number(it.points, '+.2f')} points)" for it in named]
    opening = f"Compared with {other}, {subject} {listed(phrases) or 'differs clearly in no cue that the model uses'}."
    return " ".join([opening, *_other_groups(findings, pair)[-1:]])


def example(findings: Findings, wanted: Sequence[tuple[Cue, np.ndarray, bool]]) -> list[Block]:
    """One reply for a cue, from given rows, that has much of it or else little. It prefers a cue with words to mark."""
    if findings.model.level != "reply":
        return []
    found = [
        (cue.plain.does if high else f"is low on “{cue.label}”", it)
        for cue, rows, high in wanted
        if (it := find_example(findings.data, cue.name, rows, high=high))
    ]
    if not found:
        return []
    phrase, it = next((pair for pair in found if pair[1].spans), found[0])
    prompt = shortened(" ".join(it.prompt.split()), _PROMPT)
    return [
        Note(f"An example. As the model reads it, this reply {phrase}:"),
        Quote(it.text, it.system, prompt, it.spans),
    ]


def pair_example(findings: Findings, pair: Pair) -> list[Block]:
    """It comes from the side that has more of a leading cue, unless that is a reference profile, which has no text."""
    subject, other, _ = subject_of(pair)
    wanted = []
    for it in differences(findings, pair, 3):
        more = it.own > it.other
        side = findings.data.side(subject if more or pair.is_reference else other)
        wanted.append((it.cue, side.rows, more or not pair.is_reference))
    return example(findings, wanted)


def set_share(findings: Findings) -> str:
    """How much of the explanation was not learned from ratings."""
    size, direction = findings.model.set_share(findings.data.scored)
    if max(size, direction) < 0.005:
        return "All of the explanation is learned from ratings."
    more = f"; for another {direction:.0%} we set only the direction" * (direction >= 0.005)
    return f"{size:.0%} of the explanation is set by us, not learned from ratings{more}."
