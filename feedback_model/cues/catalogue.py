"""Every built-in cue, in column order. Report labels and the cue reference come from here.

To add one, write its entry in a file of `families/`, test it against an independent value, and run `make docs`. Give
it a name with a dot, which no cue of a user's can have, and put it after the others. Never change what an existing cue
measures: stored models read it.
"""

from collections.abc import Mapping

from feedback_model.cues.cue import Cue
from feedback_model.cues.families import (
    behaviours,
    context,
    crisis,
    form,
    history,
    integrity,
    moves,
    personalization,
    pronouns,
    psychological,
    questions,
    reflection,
    reuse,
    substance,
    support,
    surface,
    synchrony,
)
from feedback_model.cues.language import Language

CUE_VERSION = 1
GROUP_LABELS = {"reply": "This reply", "history": "The counselor's earlier replies", "context": "Context"}
_FAMILIES = (
    *(pronouns, questions, reflection, personalization, synchrony, support, psychological, form, surface, moves),
    *(integrity, history, context),
    *(behaviours, crisis, reuse, substance),
)
BUILT_IN: Mapping[str, Cue] = {cue.name: cue for family in _FAMILIES for cue in family.CUES}


def built_in(language: Language) -> dict[str, Cue]:
    """The built-in cues that a model with this language can measure."""
    return {name: cue for name, cue in BUILT_IN.items() if cue.suits(language)}


def trained_on(cue: Cue, language: Language) -> set[str]:
    """The corpora that taught the cue: none for one that only counts."""
    return {corpus for part in cue.needs if part in language.parts for corpus in language.parts[part].origin.corpora}
