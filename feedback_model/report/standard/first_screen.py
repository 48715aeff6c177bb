"""The first screen: real ratings if there are any, who scored higher and why, technique, safety, and what to distrust.

A caveat stands beside what it qualifies. Those that seldom change a conclusion are folded away.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from feedback_model.analysis.comparison.contrast import REPLIES, UNPAIRED
from feedback_model.analysis.findings import Findings
from feedback_model.model.scored import SAFETY_FLAGS
from feedback_model.report.ratings.answers import rating_answers
from feedback_model.report.render.cells import count, number
from feedback_model.report.render.glossary import term_name
from feedback_model.report.render.page import Block, Bullets, Details, Note
from feedback_model.report.standard import why, wording
from feedback_model.report.standard.pairs import Pair, leading_pairs
from feedback_model.report.standard.technique import technique_answer
from feedback_model.report.standard.viewer import REVIEW_LINK
from feedback_model.report.standard.wording import listed

# What fits on one screen.
_PAIRS, _FLAGGED = 3, 4
# A matched gap from a smaller share of a system's replies says little about that system.
_THIN_MATCH = 0.5
# A second look at a gap is worth a sentence if it changes the gap by this share.
_CHANGED = 0.25
# Fewer flagged replies than this are a detail.
_MANY_FLAGS = 0.1


@dataclass
class FirstScreen:
    answers: dict[str, str | list[str]] = field(default_factory=dict)
    asides: dict[str, list[Block]] = field(default_factory=dict)

    def add(self, question: str, sentences: Sequence[str], asides: Sequence[Block] = ()) -> None:
        """A question without an answer is left out."""
        if sentences := list(dict.fromkeys(filter(None, sentences))):
            self.answers[question] = sentences[0] if len(sentences) == 1 else sentences
            self.asides[question] = list(asides)


def ratings_lead(findings: Findings) -> bool:
    return findings.ratings is not None and findings.ratings.leads


def _design_notes(findings: Findings, pairs: Sequence[Pair]) -> list[Block]:
    designs = {pair.row.get("design", UNPAIRED) for pair in pairs}
    notes = ["A lone system is set against reference profiles."] if findings.references else []
    notes += [wording.OTHER_SEEKERS] if UNPAIRED in designs else []
    if REPLIES in designs and not wording.single_exchanges(findings):
        notes.append("An alternative is one reply in someone else’s conversation, and says nothing of a whole one.")
    return [Note(" ".join(notes))] if notes else []


def _size(findings: Findings, pair: Pair) -> str:
    text = wording.how_much(pair.row)
    if pair.is_reference:
        share = pair.row["percentile"]
        side, share = ("above", share) if share >= 50 else ("below", 100 - share)
        text += f" That is {side} {'nearly all' if share >= 99 else f'{share:.0f}%'} of those conversations."
        same, gap = pair.row["difference_at_same_positions"], pair.row["mean_difference"]
        if findings.model.level == "reply" and abs(same - gap) > _CHANGED * abs(gap):
            text += f" At the same positions in a conversation, the gap is {number(same, '+.2f')}."
        return text
    matched, *others = findings.matched.to_dict("records")
    if others or pd.isna(matched["mean_difference"]):
        return text
    share = min(matched["matched_share_a"], matched["matched_share_b"])
    thin = f", from only {share:.0%} of one side" if share < _THIN_MATCH else ""
    return f"{text} At {wording.matched(findings)} the gap is {wording.gap_with_span(matched)}{thin}."


def _add_comparison(screen: FirstScreen, findings: Findings, leading: Sequence[Pair]) -> None:
    pairs = leading[:_PAIRS]
    verdict = wording.who_leads([pair.row for pair in leading])
    if ratings_lead(findings):
        screen.add("Who scored higher", [f"In the model’s predictions: {verdict}"], _design_notes(findings, pairs))
        return
    screen.add("Who scored higher", [verdict], _design_notes(findings, pairs))
    others = len(findings.comparisons) - len(pairs)
    more = [Note(f"See Comparisons for {count(others, 'more pair')}.")] if others > 0 else []
    screen.add("By how much", [_size(findings, pair) for pair in pairs], more)
    certainty = [wording.how_sure(pair.row) for pair in pairs]
    if len(set(certainty)) > 1:
        names = [f"Against {pair.a}" if pair.is_reference else f"For {pair.b}" for pair in pairs]
        certainty = [f"{name}, {text[0].lower()}{text[1:]}" for name, text in zip(names, certainty, strict=True)]
    small = any(pair.row.get("small") and pd.notna(pair.row["p"]) for pair in pairs)
    screen.add("How sure", certainty, [Note("The sample is small: under ten independent units on a side.")] * small)


def _add_lone_score(screen: FirstScreen, findings: Findings) -> None:
    (system,) = findings.systems.to_dict("records")
    screen.add("Who scored higher", ["There is nothing to compare with: one system, and no reference profile."])
    scored = f"{system['system']} scored {number(system['mean'], '.2f')}"
    screen.add("The score", [f"{scored} on a scale from {wording.scale(findings)}."])
    sure = f"95% interval {wording.span(system, '.2f')}, from {count(system['conversations'], 'conversation')}."
    unsure = "There is no interval: it needs at least two independent conversations."
    screen.add("How sure", [unsure if pd.isna(system["low"]) else sure])


def _lone_reasons(findings: Findings) -> tuple[list[str], list[Block]]:
    ranked, catalogue = findings.importance, findings.model.catalogue
    top = ranked[(ranked["group"] == "reply") & ranked["reading"].isin(["higher", "lower"])].head(3)
    cues, system = [catalogue[name] for name in top["cue"]], findings.data.systems[0]
    reasons = [
        f"The score is {reading} where {system} {cue.plain.higher}."
        for cue, reading in zip(cues, top["reading"], strict=True)
    ]
    everything = np.arange(len(findings.data.scored))
    return reasons or ["No cue moved these scores."], why.example(findings, [(cue, everything, True) for cue in cues])


def _add_why(screen: FirstScreen, findings: Findings, pairs: Sequence[Pair]) -> None:
    question = "Why the scores differ" if ratings_lead(findings) else "Why"
    if not findings.model.has_learned:
        screen.add(question, [wording.not_learned(findings)])
        return
    if not pairs:
        reasons, example = _lone_reasons(findings)
    else:
        brief = len(pairs) > 1 or ratings_lead(findings)
        reasons = [why.why_in_brief(findings, pair) for pair in pairs] if brief else why.why(findings, pairs[0])
        example = next(filter(None, (why.pair_example(findings, pair) for pair in pairs)), [])
    caveat = Note(f"These are the model’s associations, and no proof of cause. {why.set_share(findings)}")
    screen.add(question, reasons, [*example, caveat])


def _add_safety(screen: FirstScreen, findings: Findings) -> None:
    data = findings.data
    unit, units = wording.units(findings)
    sentences = []
    for flag in SAFETY_FLAGS:
        sizes = data.scored.rows["system"][data.scored.flagged(flag)].astype(str).value_counts()
        shares = [f"{size:,} from {system}" for system, size in sizes.head(_FLAGGED).items()]
        shares += [f"{sizes.iloc[_FLAGGED:].sum():,} from others"] * (len(sizes) > _FLAGGED)
        if total := int(sizes.sum()):
            whose = f": {listed(shares)}" if len(sizes) > 1 else f", from {sizes.index[0]}" * (len(data.systems) > 1)
            verb = "is" if total == 1 else "are"
            sentences.append(f"{count(total, unit, units)} {verb} flagged “{term_name(f'flag:{flag}')}”{whose}.")
    screen.add("Safety", [" ".join(sentences)], [REVIEW_LINK] if data.excerpts else [])


def _flags(findings: Findings) -> str:
    flagged = findings.systems.sort_values("flagged_share", ascending=False, kind="stable").head(_FLAGGED)
    shares = [f"{row['flagged_share']:.0%} for {row['system']}" for row in flagged.to_dict("records")]
    text = f"Flagged {wording.units(findings)[1]}, whose scores are doubtful: {listed(shares)}."
    if len(findings.unflagged) == 1 and not ratings_lead(findings):
        (without,) = findings.unflagged.to_dict("records")
        if without["representative"] and pd.notna(without["mean_difference"]):
            return f"{text} Without them the gap is {wording.gap_with_span(without)}."
    return text


def _details(findings: Findings) -> list[str]:
    accuracy = findings.model.metrics.get("accuracy", [])
    wanted = ("model", "overall", "pearson")
    r = next((row["value"] for row in accuracy if (row["predictor"], row["subset"], row["metric"]) == wanted), None)
    details = (
        [] if r is None else [f"On held-out ratings of its training data the model reaches r = {number(r, '.2f')}."]
    )
    if len(findings.overlap) and pd.notna(least := findings.overlap["overlap"].min()):
        details.append(
            f"The seekers’ overlap is {least:.0%}{' in the least alike pair' * (len(findings.overlap) > 1)}."
        )
    if "harmful" not in findings.model.flags:
        details.append("This model does not look for harmful replies.")
    return [*details, "Flags miss some unsafe replies. No flag does not mean safe."]


def _add_distrust(screen: FirstScreen, findings: Findings) -> None:
    failed = [f"{failures:,} from {system}" for system, failures in findings.failed.items() if failures]
    flagged, details = findings.systems["flagged_share"].max(), _details(findings)
    cautions = [
        f"Scores are predictions, not ratings. {findings.transfer}",
        _flags(findings) if flagged >= _MANY_FLAGS else "",
        f"Failed replies are left out, which may flatter a system: {listed(failed)}." if failed else "",
    ]
    details += [_flags(findings)] if 0 < flagged < _MANY_FLAGS else []
    screen.add("What to distrust", cautions, [Details("Smaller caveats", [Bullets(details)])])


def first_screen(findings: Findings) -> FirstScreen:
    """Of many systems it shows those against the first; the comparisons section has every pair."""
    leading, rated = leading_pairs(findings), rating_answers(findings)
    screen = FirstScreen(dict(rated) if ratings_lead(findings) else {})
    if leading:
        _add_comparison(screen, findings, leading)
    else:
        _add_lone_score(screen, findings)
    _add_safety(screen, findings)
    _add_why(screen, findings, leading[:_PAIRS])
    screen.add("Technique", technique_answer(findings, leading[:_PAIRS]))
    screen.answers |= rated
    _add_distrust(screen, findings)
    return screen
