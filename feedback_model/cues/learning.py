"""Make a language for training conversations, and fit its learned parts on them."""

from collections.abc import Sequence

import numpy as np

from feedback_model.conversation import COUNSELOR, Conversation, Message
from feedback_model.cues.batch import Batch
from feedback_model.cues.exchanges import Exchanges
from feedback_model.cues.language import PARTS, TEXT_VERSION, Language
from feedback_model.cues.learned import detectors, fingerprints
from feedback_model.cues.learned.behaviours import Behaviours
from feedback_model.cues.learned.part import ESCONV, OWN_DATA, Lesson, Origin
from feedback_model.cues.text.prepare import written_words
from feedback_model.cues.text.spelling import CautiousSpeller, choose_words, common_words
from feedback_model.cues.text.tokens import Tokenizer
from feedback_model.cues.text.wordlists import REAL_WORDS, WordLists, read_lists
from feedback_model.cues.vocabulary import fit_vocabulary


def _lexical_language(conversations: Sequence[Conversation], origin: Origin) -> Language:
    lists = read_lists()
    used = ({word for message in each.messages for word in written_words(message.text)} for each in conversations)
    common, real = choose_words(common_words(used), lists[REAL_WORDS])
    vocabulary = fit_vocabulary(Exchanges(conversations, Tokenizer(WordLists(lists), CautiousSpeller(common, real))))
    return Language(TEXT_VERSION, lists, common, real, vocabulary, origin)


def new_language(conversations: Sequence[Conversation], origin: Origin = ESCONV) -> Language:
    """The package's current word lists and encoder, and a vocabulary of the conversations, which come from `origin`."""
    return _lexical_language(conversations, origin).with_parts(Behaviours.current())


def open_language(conversations: Sequence[Conversation]) -> Language:
    """A language that owes nothing to non-commercial data: no encoder, and no learned part until `learn` fits one.

    Its vocabulary comes from the conversations and from the package's own written examples, so that it is never empty.
    """
    texts = [text for name in ("hostile", "kind", "padding") for text in detectors.examples(name)]
    written = [Conversation("written", str(number), [Message(COUNSELOR, text)]) for number, text in enumerate(texts)]
    return _lexical_language([*conversations, *written], OWN_DATA)


def learn(batch: Batch, *, seed: int, origin: Origin = OWN_DATA, ratings: np.ndarray | None = None) -> Language:
    """The batch's language, with each part that the batch can teach fitted anew, and the others as they were.

    `batch.fold` must hold each row's fold. `ratings` has a value per row, NaN where there is none.
    """
    lesson = Lesson(batch, seed, origin, ratings)
    parts = {name: part.full_fit() for name, part in batch.language.parts.items()}
    parts |= {name: fitted for name, part in PARTS.items() if (fitted := part.fit(lesson))}
    known, held_out = fingerprints.index(fingerprints.fingerprints(batch), batch.fold)
    return batch.language.refitted(parts=parts, fingerprints=known, folds=held_out)
