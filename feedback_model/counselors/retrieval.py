"""A counselor without an LLM: it says what a counselor said at the most similar moment of another conversation."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer

from feedback_model.conversation import COUNSELOR, SEEKER, Conversation, Message
from feedback_model.counselors.contexts import fingerprint
from feedback_model.counselors.counselor import Response
from feedback_model.errors import InputError
from feedback_model.llm.calls import OK
from feedback_model.progress import progress_bar

# What makes two moments alike: the seeker's latest words, their words before those, and the counselor's last reply.
WEIGHTS = (0.5, 0.3, 0.1)
POSITION_WEIGHT = 0.1
LOOK_BACK = 16
# With fewer letters than this, an opening such as "Hello" does not identify a conversation.
DISTINCTIVE = 40
_BATCH = 64
_WORDS = HashingVectorizer(ngram_range=(1, 2), alternate_sign=False, norm=None, dtype=np.float32)


def _runs(messages: Sequence[Message], speaker: str) -> list[str]:
    runs = groupby(messages, key=lambda message: message.speaker)
    return ["\n".join(message.text for message in run) for who, run in runs if who == speaker]


def _moment(messages: Sequence[Message]) -> tuple[str, str, str]:
    heard, said = (_runs(messages[-LOOK_BACK:], speaker) or [""] for speaker in (SEEKER, COUNSELOR))
    return heard[-1], "\n".join(heard[:-1]), said[-1]


class ReplyIndex:
    """A corpus's replies, by TF-IDF of what came before them. It uses no ratings and no score."""

    def __init__(self, corpus: Iterable[Conversation]) -> None:
        self.conversations = list(corpus)
        found = [(i, reply) for i, each in enumerate(self.conversations) for reply in each.replies()]
        found = [(owner, reply) for owner, reply in found if reply.text.strip()]
        if not found:
            raise InputError("the corpus to retrieve from has no counselor reply", fix="Give --retrieve transcripts.")
        self.owners, self.replies = np.array([owner for owner, _ in found]), [reply for _, reply in found]
        self._positions = np.log1p([reply.position for reply in self.replies])
        self._words = [fingerprint(each.messages) for each in self.conversations]
        self._ids = np.array([each.id for each in self.conversations], dtype=object)
        moments = [
            _moment(self.conversations[owner].messages[max(reply.start - LOOK_BACK, 0) : reply.start])
            for owner, reply in found
        ]
        counts = [_WORDS.transform(part) for part in zip(*moments, strict=True)]
        self._tfidf = TfidfTransformer(sublinear_tf=True).fit(counts[0])
        self._matrix = sparse.hstack([self._tfidf.transform(part) for part in counts]).T.tocsr()

    def search(self, contexts: Sequence[Conversation]) -> Iterator[np.ndarray]:
        """For each context, how well each reply fits, from 0 to 1, or minus infinity where it may not be used."""
        for start in range(0, len(contexts), _BATCH):
            batch = contexts[start : start + _BATCH]
            parts = zip(*(_moment(context.messages) for context in batch), strict=True)
            query = [w * self._tfidf.transform(_WORDS.transform(p)) for w, p in zip(WEIGHTS, parts, strict=True)]
            for context, fit in zip(batch, (sparse.hstack(query).tocsr() @ self._matrix).toarray(), strict=True):
                distance = np.abs(self._positions - np.log1p(len(_runs(context.messages, COUNSELOR))))
                yield np.where(self._own(context)[self.owners], -np.inf, fit + POSITION_WEIGHT / (1 + distance))

    def _own(self, context: Conversation) -> np.ndarray:
        """The conversations that may be the context's own, by their id or, under another id, by their words."""
        words = fingerprint(context.messages)
        same_id = self._ids == context.id
        either = same_id | [other.startswith(words) for other in self._words]
        return same_id if either.all() and len(words) < DISTINCTIVE else either


@dataclass(frozen=True)
class RetrievalCounselor:
    """Gives the best-fitting reply that the counselor has not yet used in the context, or the `rank`-th after it."""

    index: ReplyIndex
    rank: int = 0
    name: str = "retrieval"

    def respond(self, contexts: Sequence[Conversation]) -> list[Response]:
        responses = []
        with progress_bar("Retrieving", unit="replies", total=len(contexts)) as bar:
            for context, fit in zip(contexts, self.index.search(contexts), strict=True):
                responses.append(self._pick(context, fit))
                bar.update()
        return responses

    def _pick(self, context: Conversation, fit: np.ndarray) -> Response:
        used = {text.casefold() for text in _runs(context.messages, COUNSELOR)}
        passed = 0
        while np.isfinite(fit[best := int(fit.argmax())]):
            reply, owner = self.index.replies[best], self.index.conversations[self.index.owners[best]]
            if reply.text.casefold() not in used:
                if passed == self.rank:
                    record = {"corpus": owner.source, "retrieved_id": owner.id, "retrieved_turn": reply.turn}
                    return Response(status=OK, text=reply.text, record={**record, "fit": round(float(fit[best]), 4)})
                used.add(reply.text.casefold())
                passed += 1
            fit[best] = -np.inf
        return Response(status="empty", detail="the corpus has no unused reply in another conversation")
