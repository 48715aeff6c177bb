"""Guesses where sentences start in text without punctuation, so that it is read much as punctuated text is."""

import re
from collections.abc import Iterator, Sequence

_LONG = 14  # words; fewer are taken for one sentence
_SHORTEST = 4
_MARK = re.compile(r"[,;:.!?…—]")
_OPENS = re.compile(
    r"(i|im|ive|id|it|its|youre|youve|thats|whats|what|how|if|please|sometimes|maybe|lets|thank|theres"
    r"|(do|did|have|are|would|could|can) you|is (there|it)|(that|this|there) (is|are|sounds|must|makes)"
    r"|you (are|have|can|could|might|dont|do|deserve|feel|mentioned|said)) "
)
# No sentence ends on one of these. Verbs of saying keep "I would never say you are a burden" in one piece.
_LEADS_ON = re.compile(
    r"and|but|or|so|that|if|when|while|because|as|than|though|although|since|until|unless|whether|once|before|after|like"
    r"|what|whatever|how|why|where|who|which|about|for|with|to|of|on|in|at|from|by|the|a|not|never|even|just|maybe|then"
    r"|sometimes|please|do|does|did|is|are|was|were|be|have|has|can|could|would|will|should|dont|i|im|its|thats|youre"
    r"|(think|know|feel|hear|see|say|tell|mean|hope|wish|believe|understand|imagine|wonder|ask|seem|sound|find)(s|ing)?"
    r"|make|makes|making|take|give|get|let|keep|said|told|thought|sure|glad|sorry|something|anything|everything|fact|way"
)


def run_on_parts(words: Sequence[str]) -> Iterator[slice]:
    """The likely sentences among the words of what looks like one.

    >>> words = "that must have been such a shock for the whole family how are you coping".split()
    >>> [" ".join(words[part]) for part in run_on_parts(words)]
    ['that must have been such a shock for the whole family', 'how are you coping']
    """
    first = 0
    if len(words) >= _LONG and not any(map(_MARK.search, words)):
        plain = [re.sub("['’]", "", word.lower()) for word in words]
        for at in range(_SHORTEST, len(words) - _SHORTEST + 1):
            opens = _OPENS.match(f"{plain[at]} {plain[at + 1]} ") and not _LEADS_ON.fullmatch(plain[at - 1])
            if opens and at - first >= _SHORTEST:
                yield slice(first, at)
                first = at
    yield slice(first, len(words))
