import numpy as np

from feedback_model.conversation import Conversation, Message
from feedback_model.cues.batch import Batch
from feedback_model.cues.features import FULL
from feedback_model.cues.learned import fingerprints
from feedback_model.model import routing
from feedback_model.model.store import load_model

LONG = "I lost my job last week and cannot sleep."


def batch_of(language, *talks):
    messages = ([Message(("seeker", "counselor")[n % 2], text) for n, text in enumerate(talk)] for talk in talks)
    return Batch([Conversation("a", str(n), each) for n, each in enumerate(messages)], language, {})


def test_a_new_reply_to_a_short_rated_prompt_meets_the_fold_that_held_the_prompt_out():
    language = load_model("esconv-v1").language
    talks = [("Sister left", "Oh no."), ("Hi", "Hello."), ("Hi", "Welcome."), ("", "Welcome."), (LONG, "How hard.")]
    trained = batch_of(language, *talks)
    trained.fold = np.array([3, 0, 1, 2, 4])
    keys, folds = fingerprints.index(fingerprints.fingerprints(trained), trained.fold)
    language = routing.remember(language.refitted(fingerprints=keys, folds=folds), trained, np.array([0, 1, 3, 4]))

    def route(*talk):
        return routing.route(batch_of(language, talk)).tolist()

    assert route("sister  left.", "A new reply.") == [3]
    assert route("Sister left", "A new reply.", "Yes", "Go on.", LONG, "I see.") == [3, FULL, FULL]
    assert route("Sister lied", "A new reply.") == route("Hi", "A new reply.") == route("", "A new reply.") == [FULL]
    assert route("Hi", "Hello.") == [0]
    assert route(LONG, "A new reply.") == [4]
