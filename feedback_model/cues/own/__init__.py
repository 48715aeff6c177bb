"""The user's own cues: registered functions, a dictionary's categories, and a table of measures."""

from feedback_model.cues.own.functions import register_cue, registered_cues, unregister_cue
from feedback_model.cues.own.measures import MeasuresSource
from feedback_model.cues.own.sources import OwnCues, absent_cue

__all__ = ["MeasuresSource", "OwnCues", "absent_cue", "register_cue", "registered_cues", "unregister_cue"]
