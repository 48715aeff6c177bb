"""Small transcripts and scripted judges."""

import pandas as pd

from feedback_model.analysis.observers.appraisals import RATED


def talks(system, reply, roles=3):
    rows = [
        (f"{number:03d}", speaker, text, system)
        for number in range(roles)
        for speaker, text in [("seeker", f"I have worry number {number}."), ("counselor", reply)]
    ]
    return pd.DataFrame(rows, columns=["conversation_id", "speaker", "text", "system"])


KIND = talks("zebra", "That sounds painful. What happened then?")
CURT = talks("aardvark", "Move on.")


def prefers(*words):
    """A judge that picks the conversation with the earliest of `words`, wherever it is shown."""

    def script(request):
        first = request.text.split("</conversation_a>")[0]
        word = next(word for word in words if word in request.text)
        return f"Reason: private thoughts.\nVerdict: {'A' if word in first else 'B'}"

    return script


def appraisal(emotion="sadness", value=3, **others):
    return "\n".join([f"emotion: {emotion}", *(f"{name}: {others.get(name, value)}" for name in RATED)])
