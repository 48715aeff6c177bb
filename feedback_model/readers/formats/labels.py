"""The start of a typed line that names its speaker, with any time before or after the name."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from feedback_model.readers.speakers import Roles

_CLOCK = r"\d{1,3}:\d\d(?::\d\d)?(?:[.,]\d{1,6})?(?:\s?[AaPp]\.?\s?[Mm]\b\.?)?(?:Z|[+-]\d\d:?\d\d)?"
# Teams writes 0:0:2.50, and Whisper's relatives 2.50s.
_OFFSET = r"(?:\d{1,3}:){0,2}\d{1,5}[.,]\d{1,6}s?"
_RANGE = rf"{_OFFSET}\s?(?:--?>|→|-(?=\s))\s?{_OFFSET}"
_TIME = rf"(?:{_RANGE}|(?:\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}}[,T]?\s?)?{_CLOCK}(?:\s?(?:--?>|-|–|→)\s?{_CLOCK})?)"
_STAMP = rf"[\[(#]?{_TIME}[\])#]?"
_START = r"[\s\u200b\u200e\ufeff]*+"
_BEFORE = rf"(?:(?P<before>{_STAMP})\s*+[-–|:]?\s*+)?"
_PHONE = r"\+\d[\d\s()\u2011-]{5,20}\d"
_ANYONE = rf"[*_#>\s]*+[\[<]?(?P<label>[~@]?\s?[^\W\d_][^:：!?\"“”*\t\n\[\]<>]{{0,59}}?|{_PHONE}|@\d{{1,3}})"
_AFTER = rf"[\]>]?[*_]*+(?:\s*+[-–,]?\s*+(?P<after>{_STAMP}))?[*_]*+"
# Neither "at 10:30" nor "https://" ends a label.
_COLON = rf"\s*+(?:：|(?<!\d):(?!//)|:(?!\d\d))(?:[*_]{{1,2}}(?=\s|$))?(?:\s*+(?P<inside>\[{_TIME}\]|\({_TIME}\)))?"
_BULLET = r"(?:[-*•]\s|\(?\d{1,5}[.):]?\s)\s*+"
_NO_COLON = r"(?:\s*+$|\t|(?<=[\]>])\s|\s[-–—]\s)"
# A transcript keeps to one of these styles, so that "- Therapist: ask your GP for one" in a list of tips is no turn.
PLAIN, LISTED, BARE = STYLES = range(3)

_USUAL_OPENING = re.compile(r"[^\W\d][^:]{0,40}+: (?=\w)")
_UNNAMED = re.compile(r"(?:unknown|unidentified) speaker(?: \d+)?|speaker[ _]\d+|@\d+", re.IGNORECASE)
_ZOOM_CHAT = re.compile(r"From\s++(.+?)(?:\s+[Tt]o\s.+)?")
_ONLY_A_TIME = re.compile(rf"\s*+({_STAMP})\s*+")
# Labels are looked for this far into a line, which keeps the time linear.
REACH = 160
_LONGEST_BARE = 80
_APART = re.compile(r"[\t\]>]| [-–—] ")

# Words of headings and of sentences, which no name has.
_COMMON_WORDS = (
    "a an the and but or so if as at by for from in of on to with about like not no yes ok okay well please then now "
    "i i'm me my we our you your he she it it's they this that these here here's there there's is are was were be do "
    "what why how when where who which one two three first second third next last lastly finally also again plus say "
    "said says ask try use call text remember consider think imagine look listen see note notes nb ps p.s. fyi btw "
    "tip tips hint step option example examples e.g. edit update important warning caution reminder disclaimer "
    "question questions answer summary result reason problem solution goal goals plan idea thought feeling action "
    "homework task exercise practice advice suggestion reflection affirmation resources source sources link links "
    "website web phone tel email hotline helpline address date time duration length topic subject title location "
    "recorded started ended speakers participants attendees keywords transcript session today tomorrow tonight monday "
    "tuesday wednesday thursday friday saturday sunday morning afternoon evening night day week pros cons honestly "
    "seriously basically actually anyway meaning translation context background tldr us usa uk"
)
_NO_NAMES = frozenset(_COMMON_WORDS.split())


class Label(NamedTuple):
    """`end` is where the message starts, and `lead` what stands before the name, but for a time."""

    name: str
    time: str | None
    end: int
    lead: str


@lru_cache(maxsize=16)
def _patterns(named: tuple[str, ...]) -> list[re.Pattern[str]]:
    """A label that the user named is found whatever its characters."""
    spelled = (r"\s*+".join(map(re.escape, label.split())) for label in sorted(named, key=len, reverse=True) if label)
    own = rf"[*_#>\s\[<\u202a]{{0,9}}?(?P<named>(?i:{'|'.join(spelled) or '(?!)'}))\u202c?"
    name = rf"{_BEFORE}(?:{own if named else '(?!)(?P<named>)'}|{_ANYONE}){_AFTER}"
    return [
        re.compile(_START + start + name + end) for start, end in (("", _COLON), (_BULLET, _COLON), ("", _NO_COLON))
    ]


def has_colon(line: str) -> bool:
    return ":" in line or "：" in line


def styles_for(line: str) -> Sequence[int]:
    """Those in which this line could have a label."""
    if ":" in line or "：" in line:
        return STYLES
    # Without a colon, a label is the whole of a short line, or something sets it apart.
    is_short = 0 < len(line) <= _LONGEST_BARE
    return (BARE,) if is_short or _APART.search(line, 0, REACH) else ()


def label_of(line: str, roles: Roles, style: int = PLAIN) -> Label | None:
    # Most lines open with the same few words, which are worked out once.
    opening = _USUAL_OPENING.match(line) if style == PLAIN else None
    label = _label(opening[0], roles.labels, style) if opening else None
    if not (label and roles.of(label.name)):
        label = _label(line[:REACH], roles.labels, style)
    return None if label and roles.is_ruled_out(label.name) else label


# A text is gone through several times.
@lru_cache(maxsize=4096)
def _label(start: str, named: tuple[str, ...], style: int) -> Label | None:
    found = _patterns(named)[style].match(start) if style == BARE or has_colon(start) else None
    if not found:
        return None
    group = "named" if found["named"] else "label"
    name = found[group].strip()
    if group == "label" and found["before"] and (sender := _ZOOM_CHAT.fullmatch(name)):
        name = sender[1]
    if group == "label" and len(name.split()) > 6:
        return None
    time = found["before"] or found["after"] or (None if style == BARE else found["inside"])
    return Label(name, time, found.end(), start[max(found.end("before"), 0) : found.start(group)].strip())


def looks_like_a_name(label: str) -> bool:
    """Whether words before a colon may be a person, as opposed to a heading or the start of a sentence.

    >>> [looks_like_a_name(label) for label in ("Sam McKay", "Speaker 3", "Note", "the thing is", "March 4, 2025")]
    [True, True, False, False, False]
    """
    if re.fullmatch(_PHONE, label):
        return True
    words = label.partition("(")[0].casefold().replace("’", "'").replace(",", " ").split()
    # "A" and "I" may be initials, as in "Speaker A".
    telling = words[:-1] if words and len(words[-1]) == 1 else words
    # Any word may be a surname, as in "Will Day".
    telling = telling[:1] if label.istitle() else telling
    is_dated = any(len(word) == 4 and word.isdecimal() for word in words)
    return 0 < len(words) <= 5 and not is_dated and _NO_NAMES.isdisjoint(telling)


def may_be_a_name(label: str) -> bool:
    """A looser test, for places where a speaker is expected: "An Do" and "The Interpreter" pass."""
    return looks_like_a_name(label) or (label.istitle() and " " in label and not any(map(str.isdecimal, label)))


def is_surely_a_speaker(label: Label) -> bool:
    """A name with a time of its own, or what a transcription service calls a voice that it does not know."""
    return bool(_UNNAMED.fullmatch(label.name) or (label.time and may_be_a_name(label.name)))


def only_a_time(line: str) -> str | None:
    found = _ONLY_A_TIME.fullmatch(line[:REACH])
    return found[1] if found else None
