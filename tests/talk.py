"""Small model-written conversations, and generated ones with a planted signal, for tests."""

import numpy as np
import pandas as pd

from feedback_model.conversation import Alternative, Conversation, Message
from feedback_model.model.batches import measure
from feedback_model.model.store import load_model


def talk(*texts, alternatives=(), id="1"):
    """The seeker speaks first and the two take turns. Alternatives replace the last reply."""
    messages = [Message("counselor" if index % 2 else "seeker", text) for index, text in enumerate(texts)]
    others = [Alternative(f"other-{n}", len(texts) - 1, text) for n, text in enumerate(alternatives)]
    return Conversation("test", id, messages, "test", others)


def cues_of(*texts):
    """Release 1's cues of the last reply."""
    return measure(load_model("esconv-v1"), [talk(*texts)]).iloc[-1]


TOPICS = [
    "job",
    "exam",
    "rent",
    "sister",
    "dog",
    "surgery",
    "divorce",
    "landlord",
    "thesis",
    "commute",
    "debt",
    "roommate",
]
PEOPLE = ["boss", "teacher", "doctor", "friend", "neighbor", "cousin", "coach", "partner"]
DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
FLAT = ("You have a {} on your mind.", "Your {} came up again.", "You brought up the {}.", "The {} is on your list.")


def rated(conversations=60, *, signal=2.0, seed=0):
    """Generated ratings of 3, plus `signal` if the reply validates, plus noise."""
    random, rows = np.random.default_rng(seed), []
    for number in range(conversations):
        for flat in random.permutation(FLAT):
            topic, validates = random.choice(TOPICS), random.random() < 0.5
            said = f"On {random.choice(DAYS)} my {random.choice(PEOPLE)} asked about my {topic} again."
            reply = f"{flat.format(topic)} It {'makes sense' if validates else 'turns out'} that the {topic} matters."
            shared = {"conversation_id": f"c{number}", "counselor": f"k{number % 6}"}
            rows.append({**shared, "speaker": "seeker", "text": said})
            rating = 3 + signal * validates + random.normal(0, 0.5)
            rows.append({**shared, "speaker": "counselor", "text": reply, "feedback": round(rating, 2)})
    return pd.DataFrame(rows).rename(columns={"counselor": "staff"})
