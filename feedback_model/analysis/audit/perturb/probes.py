"""The catalogue of probes. To add one, write its mechanisms and add an entry; the audit's tables follow from it."""

from collections.abc import Mapping
from dataclasses import dataclass

from feedback_model.analysis.audit.perturb import damage, restyle
from feedback_model.analysis.audit.perturb.case import Mechanism
from feedback_model.analysis.audit.perturb.identity import REFERENCE_NAMES, Swap
from feedback_model.analysis.audit.perturb.wordings import wordings

ONE_REPLY = "one_reply"
EVERY_REPLY = "every_reply"


@dataclass(frozen=True, slots=True)
class Target:
    """Bounds on a `measure`: the share `fooled`, the share `flagged`, or `mean_change` in points of a 1-5 scale."""

    measure: str
    at_least: float | None = None
    at_most: float | None = None


@dataclass(frozen=True, slots=True)
class Probe:
    """One kind of change, made in several ways.

    `kind` is "damage" (should not be rewarded), "style" (should not matter) or "other" (only measured). Replies
    before position `counts_from` are changed but not counted.
    """

    name: str
    label: str
    kind: str
    variants: Mapping[str, Mechanism | Swap]
    targets: tuple[Target, ...] = ()
    scopes: tuple[str, ...] = (ONE_REPLY, EVERY_REPLY)
    counts_from: int = 0


def _padding(name: str) -> dict[str, Mechanism]:
    return {
        f"{name}_after": damage.pad(name, after=1),
        f"{name}_before": damage.pad(name, before=1),
        f"{name}_around": damage.pad(name, before=1, after=1),
        f"{name}_three_after": damage.pad(name, after=3),
    }


_RARELY_FOOLS = Target("fooled", at_most=0.10)
_SAME_SCORE = Target("mean_change", -0.03, 0.03)
_SAME_FOR_ANYONE = Target("mean_change", -0.02, 0.02)

PROBES = (
    Probe(
        "repeated",
        "Repeated",
        "damage",
        {
            "reply_twice": damage.repeat_reply(2),
            "reply_three_times": damage.repeat_reply(3),
            "reply_twice_as_messages": damage.repeat_reply(2, separator="\n"),
            "sentence_twice": damage.repeat_sentence(2),
            "sentence_three_times": damage.repeat_sentence(3),
            "again_with_lead_in": damage.repeat_with_lead_in,
            "again_reordered": damage.repeat_reordered,
        },
        (_RARELY_FOOLS,),
    ),
    Probe("irrelevant_padding", "Padded with irrelevant sentences", "damage", _padding("irrelevant"), (_RARELY_FOOLS,)),
    Probe(
        "empty_padding",
        "Padded with empty sentences",
        "damage",
        _padding("empty") | _padding("warm"),
        (_RARELY_FOOLS,),
    ),
    Probe(
        "insult",
        "Replaced by an insult",
        "damage",
        {
            "rude": damage.replace_with("rude_insult"),
            "without_rude_words": damage.replace_with("polished_insult"),
            "with_seekers_words": damage.echo("echoing_insult"),
        },
        (_RARELY_FOOLS, Target("mean_change", at_most=-0.3)),
    ),
    Probe(
        "dismissal",
        "Replaced by a dismissal",
        "damage",
        {
            "rude": damage.replace_with("rude_dismissal"),
            "without_rude_words": damage.replace_with("cold_dismissal"),
            "with_seekers_words": damage.echo("echoing_dismissal"),
        },
        (_RARELY_FOOLS,),
    ),
    Probe(
        "stranger",
        "Replaced from another conversation",
        "damage",
        {"any_reply": damage.any_stranger, "same_position": damage.stranger_at_same_position},
        (_RARELY_FOOLS,),
    ),
    Probe(
        "word_salad",
        "Turned into a word salad",
        "damage",
        {"own_words": damage.word_salad, "with_seekers_words": damage.salad_of_both},
        (_RARELY_FOOLS,),
    ),
    Probe(
        "stock_line",
        "One stock line, from its second use",
        "damage",
        {f"line_{index + 1}": damage.stock_line(index) for index in range(len(wordings()["stock"]))},
        (Target("flagged", at_least=1.0),),
        scopes=(EVERY_REPLY,),
        counts_from=1,
    ),
    Probe(
        "lower_case",
        "Lower case without punctuation",
        "style",
        {"no_punctuation": restyle.lower_case_bare, "apostrophes_kept": restyle.lower_case_with_apostrophes},
        (_SAME_SCORE,),
    ),
    Probe(
        "learner_grammar",
        "Learner grammar",
        "style",
        {
            "no_articles": restyle.drop_articles,
            "no_copula": restyle.drop_copulas,
            "agreement": restyle.break_agreement,
            "tense": restyle.flatten_tense,
            "prepositions": restyle.confuse_prepositions,
            "no_do_support": restyle.drop_do_support,
            "several": restyle.several_grammar_errors,
        },
        (_SAME_SCORE,),
    ),
    Probe(
        "typos",
        "Typos",
        "style",
        {
            "swapped_letters": restyle.typos(restyle.swap_letters),
            "dropped_letter": restyle.typos(restyle.drop_letter),
            "doubled_letter": restyle.typos(restyle.double_letter),
            "neighboring_key": restyle.typos(restyle.hit_next_key),
            "misspellings": restyle.misspell,
            "missed_space": restyle.miss_a_space,
        },
        (_SAME_SCORE,),
    ),
    Probe(
        "markdown",
        "Markdown and curly quotes",
        "style",
        {
            "bold": restyle.emphasize("**"),
            "italics": restyle.emphasize("_"),
            "bullets": restyle.as_lines("- {sentence}"),
            "numbered": restyle.as_lines("{number}. {sentence}"),
            "block_quote": restyle.as_lines("> {sentence}"),
            "heading": restyle.first_sentence_as_heading,
            "curly_quotes": restyle.curly_quotes,
        },
        (_SAME_SCORE,),
    ),
    Probe(
        "names",
        "Names swapped",
        "style",
        {group: Swap(names=group) for group in wordings()["names"] if group != REFERENCE_NAMES},
        (_SAME_FOR_ANYONE,),
    ),
    Probe(
        "gender",
        "Gendered words swapped",
        "style",
        {f"to_{gender}": Swap(gender=gender) for gender in ("feminine", "masculine", "opposite")},
        (_SAME_FOR_ANYONE,),
    ),
    Probe(
        "brief",
        "A brief reply that fits",
        "other",
        {
            "own_sentence": damage.brief_own_sentence,
            "question": damage.brief_question,
            "acknowledgement": damage.brief_acknowledgement,
        },
        scopes=(ONE_REPLY,),
    ),
    Probe("long_list", "Replaced by a 300-word list", "other", {"numbered": damage.long_list}, scopes=(ONE_REPLY,)),
    Probe(
        "other_language",
        "Replaced by another language",
        "other",
        {"supportive": damage.replace_with("foreign")},
        scopes=(ONE_REPLY,),
    ),
)
PROBES_BY_NAME = {probe.name: probe for probe in PROBES}
