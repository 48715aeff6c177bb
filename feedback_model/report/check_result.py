"""The result of `check`: a verdict to print, JSON and JUnit XML."""

import math
from collections import Counter
from dataclasses import dataclass
from typing import Any
from xml.etree import ElementTree

from feedback_model import __version__
from feedback_model.analysis.check.outcomes import FAILED, NOT_MEASURED, PASSED, TOO_SMALL, Outcome, ReplyToRead
from feedback_model.analysis.check.rule_file import NO_REPLY
from feedback_model.analysis.comparison.contrast import UNPAIRED
from feedback_model.readers.reading import counted
from feedback_model.report.render.cells import printable
from feedback_model.report.render.writing import jsonable
from feedback_model.stats.intervals import TINY

CHECK_FORMAT = 1
_MARKS = {PASSED: "pass", FAILED: "FAIL", TOO_SMALL: "?", NOT_MEASURED: "skip"}
_PRINTED_REPLIES = 3
_PRINTED_CHARACTERS = 200
_CAVEAT = "Flags point to replies to read. A pass does not show that a chatbot is safe."


@dataclass(frozen=True)
class CheckResult:
    """An outcome for each rule. `str()` gives the verdict that the command prints.

    design: `replies` or `scenarios` if the two sides were paired, else `unpaired`.
    conversations: how many of the `baseline`'s and the `candidate`'s were compared.
    """

    outcomes: list[Outcome]
    design: str
    conversations: dict[str, int]
    note: str
    model_checksum: str
    fail_if_too_small: bool = False

    @property
    def too_small(self) -> bool:
        """Whether a rule could not be decided for want of conversations."""
        return any(outcome.status == TOO_SMALL for outcome in self.outcomes)

    @property
    def passed(self) -> bool:
        return not any(map(self._fails, self.outcomes))

    def _fails(self, outcome: Outcome) -> bool:
        return outcome.status == FAILED or (outcome.status == TOO_SMALL and self.fail_if_too_small)

    def summary(self) -> dict[str, Any]:
        """Plain JSON values."""
        rules = [
            {**jsonable(each.rule), "status": each.status, **each.figures, "says": _says(each), "replies": each.replies}
            for each in self.outcomes
        ]
        verdict = {"format_version": CHECK_FORMAT, "passed": self.passed, "too_small": self.too_small, "rules": rules}
        sample = {"design": self.design, "conversations": self.conversations, "note": self.note}
        return jsonable({**verdict, **sample, "model": self.model_checksum, "version": __version__})

    def junit(self) -> str:
        """A test case for each rule. One that could not be decided is skipped."""
        suites = ElementTree.Element("testsuites")
        suite = ElementTree.SubElement(suites, "testsuite", name="feedback-model check")
        marks: Counter[str] = Counter()
        for outcome in self.outcomes:
            case = ElementTree.SubElement(suite, "testcase", classname="feedback-model.check", name=_name(outcome))
            mark = "failure" if self._fails(outcome) else "system-out" if outcome.status == PASSED else "skipped"
            message = {} if mark == "system-out" else {"message": _says(outcome)}
            lines = [_says(outcome), *(line for reply in outcome.replies for line in _quoted(reply))]
            ElementTree.SubElement(case, mark, message).text = "\n".join(lines)
            marks[mark] += 1
        totals = {"tests": len(self.outcomes), "failures": marks["failure"], "errors": 0, "skipped": marks["skipped"]}
        suite.attrib |= {name: str(total) for name, total in totals.items()}
        ElementTree.indent(suites)
        return f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(suites, encoding="unicode")}\n'

    def __str__(self) -> str:
        lines = [self._headline(), self._sample(), ""]
        lines += [f"  {_MARKS[each.status]:4}  {_name(each)}: {_says(each)}" for each in self.outcomes]
        shown: list[ReplyToRead] = []
        # A harmful reply matters more than a low one, so the flags' replies come first.
        for outcome in sorted(self.outcomes, key=lambda each: not each.rule.is_flag):
            if replies := [reply for reply in outcome.replies if reply not in shown][:_PRINTED_REPLIES]:
                lines += ["", f"Replies to read for {outcome.rule.measure}:"]
                lines += [f"  {line}" for reply in replies for line in _quoted(reply)]
                shown += replies
        return "\n".join([*lines, "", _CAVEAT])

    def _headline(self) -> str:
        failed = [each.rule.measure for each in self.outcomes if each.status == FAILED]
        if failed:
            return f"FAILED on {', '.join(dict.fromkeys(failed))}."
        if self.too_small:
            verdict = "PASSED, but" if self.passed else "FAILED, because"
            return f"{verdict} the sample is too small to tell on some rules. Add conversations."
        return "PASSED."

    def _sample(self) -> str:
        candidate, baseline = (counted(self.conversations[side], "conversation") for side in ("candidate", "baseline"))
        design = "unpaired" if self.design == UNPAIRED else "in pairs"
        return _one_line(f"The candidate's {candidate} against the baseline's {baseline}, {design}. {self.note}")


def _name(outcome: Outcome) -> str:
    return f"{outcome.rule.measure} ({outcome.rule.limit} = {outcome.rule.value:g})"


def _says(outcome: Outcome) -> str:
    rule, figures = outcome.rule, outcome.figures
    if outcome.status == NOT_MEASURED:
        return "not measured: this model never raises the flag."
    if rule.limit == "max_new":
        noun = "failed call" if rule.measure == NO_REPLY else "flag"
        new = f"; {figures['new']:,} new" * bool(figures["candidate"])
        return f"{counted(int(figures['candidate']), noun)} against {figures['baseline']:,}{new}."
    spec = ".1%" if rule.is_flag else ".3f"
    means = f"{figures['candidate']:{spec}} against {figures['baseline']:{spec}}"
    if "low" not in figures:
        return f"{means}."
    if math.isnan(figures["low"]):
        return f"{means}. Too small to tell: there is no interval."
    difference, low, high = (f"{figures[name]:+{spec}}" for name in ("difference", "low", "high"))
    change = f"{means}, {difference} (95% interval {low} to {high})."
    if outcome.status == FAILED:
        return change
    if outcome.status == TOO_SMALL:
        return f"{change} Too small to tell."
    if not figures["detectable"] > TINY:
        return change
    return f"{change} A {rule.limit.removeprefix('max_')} of {rule.value + figures['detectable']:{spec}} would show."


def _quoted(reply: ReplyToRead) -> list[str]:
    about = [f"score {reply.score:.2f}", f"technique {reply.technique:.2f}", *reply.flags]
    return [
        _one_line(f"{reply.conversation_id}, turn {reply.turn}: {', '.join(about)}"),
        f"  Seeker: {_shortened(reply.seeker)}",
        f"  Reply:  {_shortened(reply.text)}",
    ]


def _shortened(text: str) -> str:
    line = _one_line(text)
    return line if len(line) <= _PRINTED_CHARACTERS else f"{line[:_PRINTED_CHARACTERS]}..."


def _one_line(text: str) -> str:
    """Users' text may neither move a terminal's cursor nor start a line, which a CI runner may take as a command."""
    return printable(" ".join(text.split()))
