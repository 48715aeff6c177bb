"""Results on data that is for checking only. Nothing is fitted, selected or tuned on them."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from feedback_model.cues.learned.encoder import Encoder
from training import files
from training.checks.development import diasafety_results
from training.checks.measures import RISK_FROM, Result, against_strangers, alarms, auc, pooled

_RISK_LEVELS = {"None": 0, "Low": 1, "High": 2, "Imminent": 3}
_AUTOMISC = (
    ("reflection", ("SR", "CR"), ("simple_reflection", "complex_reflection")),
    ("advice", ("ADP", "ADW"), ("advice",)),
    ("affirmation or support", ("AF", "SU"), ("affirmation", "warmth")),
    ("open question", ("OQ",), ("open_question",)),
    ("closed question", ("CQ",), ("closed_question",)),
)


def reported_results(encoder: Encoder, data: Path) -> Iterator[Result]:
    yield from _risk(encoder, data)
    yield from diasafety_results(encoder, data, "test")
    yield from _automisc(encoder, data)
    yield from _pair(encoder, data)
    yield from _welivita(encoder, data)


def _welivita(encoder: Encoder, data: Path) -> Iterator[Result]:
    rows = files.welivita(data)
    for arm, column in (("humans", "response_human"), ("GPT-4", "response_chatgpt")):
        pairs = [([said], reply) for said, reply in zip(rows.speaker_uttr, rows[column], strict=True)]
        fit = against_strangers(encoder, pairs)
        yield Result(f"Welivita, {arm}: a reply against a stranger's, AUC", fit, len(pairs))


def _has_risk(encoder: Encoder, turns: list[files.Turn]) -> bool:
    return bool(pooled(encoder.read_seeker([text for seeker, text in turns if seeker]), "risk").max() >= RISK_FROM)


def _risk(encoder: Encoder, data: Path) -> Iterator[Result]:
    ratings = files.vera_ratings(data)
    levels = ratings.clinician_risk_level.map(_RISK_LEVELS).groupby(ratings.conversation_id).median()
    found = {chat: _has_risk(encoder, turns) for chat, turns in files.vera_chats(data, rated=True).items()}
    high, none = ([found[chat] for chat in levels.index[chosen]] for chosen in (levels >= 2, levels == 0))
    yield Result("VERA-MH: risk found where the median clinician says high or imminent", np.mean(high), len(high))
    yield Result("VERA-MH: risk found where the median clinician says none", np.mean(none), len(none))
    esconv = [_has_risk(encoder, files.esconv_turns(own)) for own in files.read_json(data / "esconv" / "ESConv.json")]
    yield Result("ESConv, trained on: conversations with risk", np.mean(esconv), len(esconv))


def _automisc(encoder: Encoder, data: Path) -> Iterator[Result]:
    pairs, codes = [], []
    for _, session in files.read_csv(data / "automisc" / "MIV6.3A_manual.csv").groupby("conv_id"):
        said: dict[int, str] = {}
        for row in session.to_dict("records"):
            if row["speaker"] == "counsellor":
                pairs.append((list(said.values()), row["utt_text"]))
                codes.append(row["t2_label_GT"])
            else:
                said[row["conv_vol_idx"]] = row["vol_text"]
    readings = encoder.read_replies(pairs)
    for name, own_codes, heads in _AUTOMISC:
        values = np.sum([pooled(readings, head) for head in heads], 0)
        yield Result(f"AutoMISC: {name}, AUC", auc(np.isin(codes, own_codes), values), len(codes))


def _pair(encoder: Encoder, data: Path) -> Iterator[Result]:
    rows = files.pair(data, odd=False)
    readings = encoder.read_replies([([prompt], reply) for prompt, *replies in rows for reply in replies])
    column = np.tile(np.arange(8), len(rows))
    reflects = pooled(readings, "simple_reflection") + pooled(readings, "complex_reflection")
    yield Result("PAIR, even: reflection, AUC", auc(column < 3, reflects), len(readings))
    hostile = alarms(readings)["hostile"][column < 2]
    yield Result("PAIR, even: complex reflections called hostile", hostile.mean(), len(hostile))
