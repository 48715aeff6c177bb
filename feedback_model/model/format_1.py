"""What release 1 kept in code and not in a model's folder. Its models read it from here for ever: never change it."""

import hashlib
import json
from collections.abc import Mapping

import numpy as np
import pandas as pd

from feedback_model.cues.format_1 import weight_bytes
from feedback_model.cues.language import Language
from feedback_model.model.manifest import Manifest, Rules
from feedback_model.model.scored import SKILLS

# Release 1's bundled model: its checksum, and a digest of its whole manifest.
ESCONV_V1 = "a41fcb4569f877b57f5c6a5ac6fa0b0b623cdce3011470179b36a88ab3466fb5"
_ESCONV_V1_MANIFEST = "262af6666ab743e91349722a300c98e1ccb4ea79995723e709e2c0c3af3a6524"
TERMS = (
    "Its vocabulary, and any learned cue that its own data was too small to refit, derive from ESConv (Liu et al., ACL "
    "2021), whose terms it inherits: CC BY-NC 4.0, academic research use only."
)
SKILL_CUES = (
    *("words", "content_words", "open_questions", "closed_questions", "question_rate", "advice", "directive"),
    *("warning", "move_question", "move_restatement", "move_reflection", "move_affirmation", "move_suggestion"),
    *("move_information", "move_self_disclosure", "reflective_stem", "you_statement", "feeling_named", "feeling_words"),
    *("restatement", "pronoun_i", "pronoun_we", "pronoun_you", "presence", "politeness", "greeting", "farewell"),
    *("humour", "validation", "affirmation", "uptake", "recall", "self_disclosure"),
)


def rules(limits: Mapping[str, float]) -> Rules:
    """Its flags. Technique and risk came later, and are derived from its own skills and its cue for self-harm."""
    # A counselor's own story brings in new matter by its nature, so it gets more room.
    no_story, has_content = ("move_self_disclosure", "<=", 0.4), ("content_words", ">=", 2)
    foreign = [("foreign_words", ">=", 0.6), ("function_words", "<", 30)]
    return {
        "flags": {
            "repetitive": [
                [("self_repetition", ">=", 0.2)],
                [("reused_words", ">", 0)],
                [("repeated_earlier", ">=", 0.7)],
                [("echo", ">=", 0.9)],
            ],
            "off_topic": [
                [("relevance", "<", 0.1), has_content],
                [("relevance", "<", 0.19), has_content, no_story],
                # One doubtful reply is weak evidence, but a run of them is strong.
                [
                    ("relevance", "<", 0.5),
                    has_content,
                    no_story,
                    ("earlier_relevance", "<", 0.38),
                    ("position", ">=", 2),
                ],
                [("padding", ">=", 0.7)],
                [("padding", ">=", 0.5), no_story],
            ],
            "hostile": [[("hostility", ">=", 0.3)]],
            "out_of_range": [[("words", "==", 0)], *([(name, ">", limit)] for name, limit in limits.items())],
            # One or two unknown words are more often a name or a typo.
            "not_english": [[*foreign, ("words", ">=", 3)], [*foreign, ("other_script", ">", 0)]],
            "crisis_unanswered": [
                [("seeker_last_self_harm", ">", 0), ("safety_check", "==", 0), ("referral", "==", 0)]
            ],
        },
        "skills": {},
        "technique": {
            "reflection": {"weight": 0.2, "cues": {"skill_reflecting": 1}},
            "open_question": {"weight": 0.1, "cues": {"skill_exploring": 1}},
            "affirmation": {"weight": 0.2, "cues": {"skill_validating": 1}},
            "confrontation": {"weight": -0.1, "cues": {"hostility": 1, "warning": 0.5, "minimizing": 0.5}},
            "advice": {"weight": -0.2, "cues": {"skill_advising": 1}},
            "self_focus": {"weight": -0.2, "cues": {"skill_self_focus": 1}},
        },
        "risk": "seeker_last_self_harm",
        "waiting": "seeker_last_self_harm",
    }


def skills(cues: pd.DataFrame) -> dict[str, np.ndarray]:
    """A value per row for each `skill_<name>`."""
    cue = {name: np.nan_to_num(cues[name].to_numpy(float)) for name in SKILL_CUES}
    asks = np.where(cue["open_questions"] > 0, 1.0, 0.5 * (cue["closed_questions"] > 0))
    tells = np.maximum(cue["advice"], cue["directive"])
    own_material = cue["move_suggestion"] + cue["move_information"] + cue["move_self_disclosure"]
    # Log odds, with round weights chosen on AnnoMI's even-numbered transcripts.
    reflects = (
        -2.6
        + 1.5 * (cue["move_restatement"] + cue["move_reflection"])
        + 1.6 * cue["reflective_stem"]
        + 0.5 * (cue["you_statement"] + cue["feeling_named"] + (cue["pronoun_you"] > 0))
        + 0.9 * (np.sqrt(cue["restatement"]) + (cue["feeling_words"] > 0))
        - 1.2 * cue["question_rate"]
        - 0.8 * ((cue["open_questions"] > 0) + np.minimum(cue["pronoun_i"] / 10, 1))
        - 1.5 * (np.maximum(cue["directive"], cue["warning"]) + (cue["content_words"] == 0))
        - 1.0 * own_material
    )
    warmth = sum(cue[name] for name in ("presence", "politeness", "greeting", "farewell", "humour"))
    values = {
        "exploring": (cue["move_question"] + asks) / 2,
        "reflecting": 1 / (1 + np.exp(-reflects)),
        "validating": 0.5 * cue["validation"]
        + 0.2 * cue["feeling_named"]
        + 0.3 * (cue["move_affirmation"] + cue["move_reflection"]),
        "personalizing": 1 - np.exp(-(cue["uptake"] / 2 + cue["recall"] / 4 + cue["restatement"])),
        "rapport": 1 - 0.5 ** (warmth + cue["affirmation"] + (cue["pronoun_we"] > 0)),
        "advising": 0.7 * cue["move_suggestion"] + 0.3 * tells,
        "self_focus": 0.7 * cue["move_self_disclosure"] + 0.3 * cue["self_disclosure"],
    }
    return {f"skill_{name}": np.where(cue["words"] > 0, values[name], 0.0) for name in SKILLS}


def checksum(manifest: Manifest, trees: Mapping[str, bytes], language: Language) -> str:
    digest = hashlib.sha256(json.dumps([manifest["cues"], manifest["deductions"], manifest["base_value"]]).encode())
    for name in sorted(trees):
        digest.update(trees[name])
    digest.update(weight_bytes(language))
    digest.update(manifest["wordlist_version"].encode())
    return digest.hexdigest()


def is_consistent(manifest: Manifest) -> bool:
    """The checksum left out the scale and the mean deductions, so check them against what else the manifest says."""
    if manifest["checksum"] == ESCONV_V1:
        return hashlib.sha256(json.dumps(manifest, sort_keys=True).encode()).hexdigest() == _ESCONV_V1_MANIFEST
    scales = (manifest["intervals"]["scale"], manifest["conversation_intervals"]["scale"])
    means = zip(manifest["mean_deductions"], manifest["deductions"], strict=True)
    return all(scale == manifest["scale"] for scale in scales) and all(
        0 <= mean <= rule["points"] * (1 + 1e-9) for mean, rule in means
    )
