"""Fit the learned cues on training conversations, once per fold and once in full.

A training reply is then measured by weights that never saw its conversation, so it looks like a new reply.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from feedback_model.conversation import Alternative, Conversation
from feedback_model.cues.batch import Batch
from feedback_model.cues.exchanges import Exchanges
from feedback_model.cues.language import FULL, Language
from feedback_model.cues.learned import detectors, fingerprints, move_classifier, relevance
from feedback_model.cues.learned.vocabulary import fit_vocabulary
from feedback_model.cues.text.prepare import written_words
from feedback_model.cues.text.spelling import common_words
from feedback_model.cues.text.tokens import Tokenizer
from feedback_model.cues.text.wordlists import WordLists, read_lists

# With less than this, the weights that the package brings are better than any that the data could give.
FEWEST_PER_MOVE = 50
FEWEST_REPLIES = 5000


def new_language(conversations: Sequence[Conversation]) -> Language:
    """The package's current word lists and a vocabulary of the conversations, with nothing learned yet."""
    lists = read_lists()
    common = common_words(
        {word for message in each.messages for word in written_words(message.text)} for each in conversations
    )
    vocabulary = fit_vocabulary(Exchanges(conversations, Tokenizer(WordLists(lists), common)))
    return Language(lists, common, vocabulary, {}, np.empty(0, np.uint64), np.empty(0, np.int8))


def learn(batch: Batch, *, seed: int) -> Language:
    """The batch's language, refitted as far as the batch allows. `batch.fold` must hold each row's fold."""
    folds = [*range(batch.fold.max() + 1), FULL]

    def per_fold(fit: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        return np.stack([fit(batch.fold != fold) for fold in folds]).astype(np.float16)

    weights = {part: fitted[FULL:] for part, fitted in batch.language.weights.items()}
    shares = move_classifier.labels(batch)
    if min(shares[batch.fold != fold].sum(axis=0).min() for fold in folds) >= FEWEST_PER_MOVE:
        inputs = move_classifier.features(batch)
        weights["moves"] = per_fold(lambda rows: move_classifier.fit(inputs[rows], shares[rows]))
    known, held_out = fingerprints.index(fingerprints.fingerprints(batch), batch.fold)
    language = batch.language.refitted(weights=weights, fingerprints=known, folds=held_out)
    # Generated or scripted data can be large and still have too few different words to learn from.
    if batch.rows >= FEWEST_REPLIES and len(np.unique(batch.reply_terms.word)) >= 1000:
        contexts, replies = relevance.contexts(batch), batch.reply_terms.word_bag
        weights["association"] = per_fold(lambda rows: relevance.fit_factors(contexts[rows], replies[rows]))
        weights["relevance"] = _fit_relevance(batch, language, seed)[None]
        weights |= {name: per_fold(_detector_fitter(batch, name, seed)) for name in detectors.DETECTORS}
    return language


def _fit_relevance(batch: Batch, language: Language, seed: int) -> np.ndarray:
    # Strangers come from about the same point of their conversations, where they are hardest to tell.
    random, shuffled = np.random.default_rng(seed), np.empty(batch.rows, dtype=int)
    first, second = (np.argsort(batch.position + random.normal(0, 1.5, batch.rows)) for _ in range(2))
    shuffled[first] = second
    strangers = iter(shuffled)
    paired = [
        replace(
            real, alternatives=[Alternative("", reply.turn, batch.texts[next(strangers)]) for reply in real.replies()]
        )
        for real in batch.conversations
    ]
    both = Batch(paired, language, {})
    both.fold = batch.fold[both.exchange]
    return relevance.fit_weights(both.relevance_evidence, both.real)


def _written_rows(batch: Batch, examples: str, detector: str, seed: int) -> sparse.csr_matrix:
    """Each written sentence as the answer to a real exchange, so that it shares words with a seeker by chance."""
    texts = detectors.examples(examples)
    placed = []
    for text, row in zip(texts, np.random.default_rng(seed).integers(batch.rows, size=len(texts)), strict=True):
        host, turn = batch.conversations[batch.conversation[row]], batch.replies[row].turn
        placed.append(replace(host, messages=host.messages[: turn + 1], alternatives=[Alternative("", turn, text)]))
    written = Batch(placed, batch.language, {})
    inputs, rows = detectors.training_rows(written, detector, whole=True)
    return inputs[~written.real[rows]]


def _detector_fitter(batch: Batch, name: str, seed: int) -> Callable[[np.ndarray], np.ndarray]:
    bad, kind = (
        _written_rows(batch, examples, name, seed) for examples in (detectors.DETECTORS[name].examples, "kind")
    )
    real, owner = detectors.training_rows(batch, name, whole=False)
    return lambda rows: detectors.fit(bad, kind, real[rows[owner]])
