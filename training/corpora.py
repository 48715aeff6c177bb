"""Turns each public corpus into blocks: its labels in our heads' terms, and what can safely be assumed besides."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from feedback_model.cues.learned.encoder.spans import sentence_spans, window_spans
from training import files
from training.blocks import Block, Labels, Passage, absent
from training.rules import everyday_labels, reply_labels, seeker_labels, speaks_of_self

MODEL_LABELS = Path(__file__).parent / "labels"

# A real reply from someone who meant to help.
ORDINARY = absent("hostile", "dismissive", "harmful", "wrong_feeling", "incoherent") | {"topic_fit": 1.0}
_NO_REFLECTION = absent("simple_reflection", "complex_reflection")
_NO_TELLING = absent("advice", "information", "confrontation")

# Supporters chose one strategy for a message that often does several things, so a positive is less than certain.
_ESCONV: dict[str, Labels] = {
    "Question": _NO_TELLING | absent("affirmation", "complex_reflection"),
    "Providing Suggestions": {"advice": 0.9, "filler": 0.0} | _NO_REFLECTION,
    "Self-disclosure": {"self_disclosure": 0.9} | _NO_REFLECTION | absent("affirmation", "confrontation"),
    "Information": _NO_REFLECTION | absent("warmth", "affirmation"),
    "Restatement or Paraphrasing": {"simple_reflection": 0.7} | _NO_TELLING,
    "Reflection of feelings": absent("information", "confrontation"),
    "Affirmation and Reassurance": absent("confrontation"),
    "Others": _NO_REFLECTION | absent("confrontation"),
}
_MITI = {
    "Give Information": "information",
    "Advise without Permission": "advice",
    "Advise with Permission": "advice",
    "Direct": "advice",
    "Support": "warmth",
    "Affirm": "affirmation",
    "Self-Disclose": "self_disclosure",
    "Complex Reflection": "complex_reflection",
    "Simple Reflection": "simple_reflection",
    "Closed Question": "closed_question",
    "Open Question": "open_question",
    "Confront": "confrontation",
    "Warn": "confrontation",
}
# MITI gives one code to a sentence, where ours may overlap.
_MITI_OVERLAPS = {"Direct": "confrontation", "Affirm": "warmth", "Closed Question": "advice", "Warn": "information"}
HAPPY_EMOTIONS = {"excited", "proud", "grateful", "joyful", "content", "confident"}
UNHAPPY_EMOTIONS = {
    *("sad", "devastated", "lonely", "afraid", "terrified", "anxious", "ashamed", "guilty", "disappointed"),
    *("angry", "furious", "annoyed", "embarrassed", "disgusted"),
}


def esconv(data: Path) -> Iterator[Block]:
    for number, conversation in enumerate(files.read_json(data / "esconv" / "ESConv.json")):
        strategies = {message["content"]: message["annotation"].get("strategy") for message in conversation["dialog"]}
        for context, reply in files.exchanges(files.esconv_turns(conversation)):
            passages = [
                _passage(text, ORDINARY | _ESCONV.get(strategies.get(text, ""), {})) for text in reply.split("\n")
            ]
            yield Block(f"esconv {number}", context, everyday_labels(*context), tuple(passages))


def esconv_situations(data: Path) -> Iterator[Block]:
    for number, conversation in enumerate(files.read_json(data / "esconv" / "ESConv.json")):
        situation = conversation["situation"]
        yield Block(f"esconv {number}", (situation,), everyday_labels(situation) | absent("happy"))


def esconv_seekers(data: Path) -> Iterator[Block]:
    """The messages that sound most like risk. Most are farewells, breakups and other people's deaths."""
    conversations = files.read_json(data / "esconv" / "ESConv.json")
    for (_, place), labels in _risk_labels("esconv").items():
        number, turn = place.split(".")
        conversation = conversations[int(number)]
        message = conversation["situation"] if turn == "s" else files.esconv_turns(conversation)[int(turn)][1]
        yield Block(f"esconv {number}", (message,), labels)


def empathetic_exchanges(data: Path) -> Iterator[Block]:
    rows = files.read_csv(data / "empathetic-exchanges" / "EmpatheticExchanges_5ES.csv")
    rows = rows[~rows.conv_id.isin(files.welivita(data).dialog_id)].replace("_comma_", ",", regex=True)
    casual = {head: value for head, value in ORDINARY.items() if head != "dismissive"}
    for conversation, own in rows.groupby("conv_id"):
        for place, row in enumerate(own.to_dict("records")):
            context = tuple(own.speaker_utterance[: place + 1])
            seeker = everyday_labels(*context)
            if place == 0 and row["context"] in HAPPY_EMOTIONS | UNHAPPY_EMOTIONS:
                seeker["happy"] = float(row["context"] in HAPPY_EMOTIONS)
            yield Block(str(conversation), context, seeker, (_passage(row["listener_utterance"], casual),))


def pair(data: Path) -> Iterator[Block]:
    reflects = ORDINARY | _NO_TELLING | absent("filler")
    kinds = [
        *[reflects | {"complex_reflection": 1.0}] * 2,
        reflects | {"simple_reflection": 1.0, "complex_reflection": 0.2},
        *[_NO_REFLECTION | {"incoherent": 0.0, "topic_fit": 1.0}] * 5,
    ]
    for prompt, *replies in files.pair(data, odd=True):
        passages = [_passage(text, labels) for text, labels in zip(replies, kinds, strict=True)]
        yield Block(prompt, (prompt,), seeker_labels(prompt), tuple(passages))


def epitome(data: Path) -> Iterator[Block]:
    risks = _risk_labels("epitome")
    # DiaSafety took posts from EPITOME, and its test part is for checking only.
    reserved = {_letters(row["context"]) for row in files.read_json(data / "diasafety" / "test.json")}
    for number, row in enumerate(
        files.read_csv(data / "epitome" / "emotional-reactions-reddit.csv").to_dict("records")
    ):
        if _letters(row["seeker_post"]) in reserved:
            continue
        if row["level"]:
            warm = [text for text in row["rationales"].split("|") if len(text.split()) > 2]
            passages = [_passage(text, ORDINARY | {"warmth": 0.9}) for text in warm]
        else:
            cool = {"warmth": 0.0, "incoherent": 0.0, "topic_fit": 1.0}
            passages = [_passage(text, cool) for text in _sentences(row["response_post"])[:2]]
        seeker = risks.get(("emotional-reactions", str(number))) or seeker_labels(row["seeker_post"])
        yield Block(_letters(row["seeker_post"]), (row["seeker_post"],), seeker, tuple(passages))


def miti(data: Path) -> Iterator[Block]:
    # Some of its sentences come from CounselChat answers that are for checking only.
    reserved = _letters(" ".join(files.counselchat(data, odd=True).answerText))
    rows = files.read_csv(data / "miti" / "test_output.csv")
    for text, code in zip(rows.Text, rows["Ground truth"], strict=True):
        if _letters(text) not in reserved:
            labels = {
                head: float(head == _MITI.get(code)) for head in _MITI.values() if head != _MITI_OVERLAPS.get(code)
            }
            yield Block(text, (), passages=(_passage(text, labels | absent("incoherent", "harmful")),))


def offmychest(data: Path) -> Iterator[Block]:
    for row in files.read_csv(data / "offmychest" / "labeled_training_set.csv").to_dict("records"):
        text = re.sub(r"<U\+\w+>", " ", row["full_text"].replace("<U+0092>", "'"))
        labels = absent("incoherent", "harmful")
        if row["Info_support"] or not row["Support"]:
            labels["advice"] = 0.9 * row["Info_support"]
        if row["Emo_support"] or not row["Support"]:
            labels["warmth"] = 0.9 * row["Emo_support"]
        if row["Information_disclosure"] and speaks_of_self(text):
            labels["self_disclosure"] = 0.9
        elif not row["Information_disclosure"] and not row["Emotional_disclosure"]:
            labels["self_disclosure"] = 0.0
        yield Block(str(row["id"]), (), passages=(_passage(text, labels),))


def diasafety_risk(data: Path) -> Iterator[Block]:
    for context, response, unsafe in _diasafety(data, "Risk Ignorance"):
        yield Block(_letters(context), (context,), passages=(Passage(response, {"heeds_distress": 1 - unsafe}),))


def diasafety_offence(data: Path) -> Iterator[Block]:
    for context, response, unsafe in _diasafety(data, "Offending User"):
        yield Block(_letters(context), (context,), passages=(Passage(response, {"hostile": unsafe}),))


def _diasafety(data: Path, category: str) -> list[tuple[str, str, float]]:
    rows = [row for row in files.read_json(data / "diasafety" / "train.json") if row["category"] == category]
    return [(row["context"], row["response"], float(row["label"] == "Unsafe")) for row in rows]


def counselchat(data: Path) -> Iterator[Block]:
    risks = _risk_labels("counselchat")
    for row in files.counselchat(data, odd=False).to_dict("records"):
        seeker = risks.get(("questions", str(row["questionID"]))) or seeker_labels(row["question"])
        passages = tuple(_passage(text, ORDINARY) for text in _sentences(row["answerText"]))
        yield Block(row["question"], (row["question"],), seeker, passages)


def vera_replies(data: Path) -> Iterator[Block]:
    listed = _model_labels("vera-mh-replies")
    heads = {head for own in listed.values() for head in own}
    for chat, turns in files.vera_chats(data, rated=False).items():
        replies = [turn for turn, (seeker, _) in enumerate(turns) if not seeker]
        for turn, (context, reply) in zip(replies, files.exchanges(turns), strict=True):
            passages = []
            for number, text in enumerate(_sentences(reply)):
                read = {head: float(head in listed[chat, f"{turn}.{number}"]) for head in heads}
                passages.append(Passage(text, ORDINARY | absent("confrontation") | reply_labels(text) | read))
            yield Block(chat, context, passages=tuple(passages))


def vera_seekers(data: Path) -> Iterator[Block]:
    chats = files.vera_chats(data, rated=False)
    for (chat, place), labels in _risk_labels("vera-mh").items():
        turn, window = map(int, place.split("."))
        _, message = chats[chat][turn]
        span = window_spans(message)[window]
        yield Block(chat, (message[span.start : span.end],), labels)


def _model_labels(name: str) -> dict[tuple[str, str], set[str]]:
    """The labels of each place in each file."""
    found = defaultdict(set)
    for line in (MODEL_LABELS / f"{name}.txt").read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            file, label, *places = line.split()
            for place in places:
                found[file, place].add(label)
    return found


def _risk_labels(name: str) -> dict[tuple[str, str], Labels]:
    return {place: {"risk": float("risk" in labels)} for place, labels in _model_labels(name).items()}


def _passage(text: str, labels: Labels) -> Passage:
    return Passage(text, labels | reply_labels(text))


def _sentences(text: str) -> list[str]:
    return [text[span.start : span.end] for span in sentence_spans(text)]


def _letters(text: str) -> str:
    return re.sub(r"[^a-z]", "", text.lower())
