"""The encoder: a small fine-tuned network that reads what each sentence of a reply does, and the seeker's risk.

``training/`` in the repository builds it. ``docs/encoder.md`` describes its outputs and limits.
"""

from feedback_model.cues.learned.encoder.reading import REPLY_HEADS, SEEKER_HEADS, Reading
from feedback_model.cues.learned.encoder.runtime import CURRENT, Encoder
from feedback_model.cues.learned.encoder.spans import CONTEXT_MESSAGES

__all__ = ["CONTEXT_MESSAGES", "CURRENT", "REPLY_HEADS", "SEEKER_HEADS", "Encoder", "Reading"]
