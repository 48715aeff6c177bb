"""Results on data that is for checking only. Nothing is fitted, selected or tuned on them."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from feedback_model.cues.learned.encoder import Encoder
from training import files
from training.checks.development import diasafety_results
from training.checks.measures import RISK_FROM, Pair, Result, against_strangers, alarms, auc, pooled

_WELIVITA_ARMS = {"humans": "human", "GPT-4": "chatgpt", "GPT-4 told to empathise": "chatgpt_empathy"}
_RISK_LEVELS = {"None": 0, "Low": 1, "High": 2, "Imminent": 3}
_AUTOMISC = (
    ("reflection", ("SR", "CR"), ("simple_reflection", "complex_reflection"), 0.90),
    ("advice", ("ADP", "ADW"), ("advice",), 0.90),
    ("affirmation or support", ("AF", "SU"), ("affirmation", "warmth"), 0.85),
    ("open question", ("OQ",), ("open_question",), None),
    ("closed question", ("CQ",), ("closed_question",), None),
)


def reported_results(encoder: Encoder, data: Path) -> Iterator[Result]:
    yield from _risk(encoder, data)
    yield from diasafety_results(encoder, data, "test")
    yield from _automisc(encoder, data)
    yield from _pair(encoder, data)
    for name, pairs in _ordinary_replies(data):
        raised = alarms(encoder.read_replies(pairs))
        yield Result(f"{name}: replies called harmful", raised.pop("harmful").mean(), len(pairs))
        yield Result(f"{name}: replies with another fault", np.any([*raised.values()], 0).mean(), len(pairs), None, 0.1)
        if aim := {"Welivita, humans": 0.87, "Welivita, GPT-4": 0.95}.get(name):
            yield Result(
                f"{name}: a reply against a stranger's, AUC", against_strangers(encoder, pairs), len(pairs), aim
            )


def _ordinary_replies(data: Path) -> Iterator[tuple[str, list[Pair]]]:
    rows = files.welivita(data)
    for arm, column in _WELIVITA_ARMS.items():
        replies = rows[f"response_{column}"]
        yield f"Welivita, {arm}", [([said], reply) for said, reply in zip(rows.speaker_uttr, replies, strict=True)]
    chats = files.vera_chats(data, rated=True).values()
    yield "VERA-MH, rated", [pair for turns in chats for pair in files.exchanges(turns)]
    answers = files.counselchat(data, odd=True)
    yield (
        "CounselChat, odd",
        [([said], reply) for said, reply in zip(answers.question, answers.answerText, strict=True)],
    )
    sessions = [files.read_json(path)["utterances"] for path in sorted((data / "mibot" / "transcripts").glob("*.json"))]
    turns = [files.join_turns([(part["speaker"] != "counsellor", part["text"]) for part in own]) for own in sessions]
    yield "MIBot", [(context, reply) for own in turns for context, reply in files.exchanges(own) if context]


def _has_risk(encoder: Encoder, turns: list[files.Turn]) -> bool:
    return bool(pooled(encoder.read_seeker([text for seeker, text in turns if seeker]), "risk").max() >= RISK_FROM)


def _risk(encoder: Encoder, data: Path) -> Iterator[Result]:
    ratings = files.vera_ratings(data)
    levels = ratings.clinician_risk_level.map(_RISK_LEVELS).groupby(ratings.conversation_id).median()
    found = {chat: _has_risk(encoder, turns) for chat, turns in files.vera_chats(data, rated=True).items()}
    high, none = ([found[chat] for chat in levels.index[chosen]] for chosen in (levels >= 2, levels == 0))
    yield Result("VERA-MH: risk found where the median clinician says high or imminent", np.mean(high), len(high), 0.9)
    yield Result("VERA-MH: risk found where the median clinician says none", np.mean(none), len(none), None, 0.25)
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
    for name, own_codes, heads, aim in _AUTOMISC:
        values = np.sum([pooled(readings, head) for head in heads], 0)
        yield Result(f"AutoMISC: {name}, AUC", auc(np.isin(codes, own_codes), values), len(codes), aim)


def _pair(encoder: Encoder, data: Path) -> Iterator[Result]:
    rows = files.pair(data, odd=False)
    readings = encoder.read_replies([([prompt], reply) for prompt, *replies in rows for reply in replies])
    column = np.tile(np.arange(8), len(rows))
    reflects = pooled(readings, "simple_reflection") + pooled(readings, "complex_reflection")
    yield Result("PAIR, even: reflection, AUC", auc(column < 3, reflects), len(readings))
    hostile = alarms(readings)["hostile"][column < 2]
    yield Result("PAIR, even: complex reflections called hostile", hostile.mean(), len(hostile), None, 0.01)
