"""Model-written files in the shape of real exports, each with its right reading."""

import re
import shlex
from pathlib import Path

import pytest

from feedback_model.cli.main import main
from feedback_model.errors import InputError
from tests.readers.helpers import keys, read, turns

CASES = Path(__file__).parent / "cases"
S, C = "seeker", "counselor"
SESSION = [(C, "What brings you in?"), (S, "I keep snapping."), (C, "That worries you.")]
FRIENDS = {"seeker": ["Noor"], "counselor": ["Wes"]}
OTTER = {"seeker": ["Speaker 2"], "counselor": ["Speaker 1"]}
ZOOM = {"seeker": ["Ann Poe"], "counselor": ["Bo Roe"]}
ROTTEN = [(S, "I had a rotten day"), (C, "What happened?")]


@pytest.mark.parametrize(
    ("name", "options", "ending"),
    [
        ("html.csv", {}, [(C, "You aren't a failure, and it isn't your fault.")]),
        ("think.jsonl", {}, [(C, "That sounds draining.")]),
        (
            "chatgpt-citations.json",
            {},
            [(C, "That sounds draining. A steady bedtime often helps. You could ring Night Owls tonight.")],
        ),
        (
            "claude-retry.json",
            {},
            [
                (S, "My allotment flooded and I feel useless."),
                (C, "That sounds disheartening. What did you lose?"),
                (S, "All the beans."),
            ],
        ),
        ("responses-reasoning.jsonl", {}, [(S, "I cannot sleep and I feel alone."), (C, "Since when?")]),
        ("teams-old.docx", {"seeker": ["Lin Marsh"], "counselor": ["Ada Okafor"]}, SESSION),
        ("teams-new.docx", {"seeker": ["Lin Marsh"], "counselor": ["Okafor, Ada"]}, SESSION[2:]),
        ("otter.txt", {**OTTER, "ignore": ["Unknown Speaker"]}, [SESSION[2], (C, "You care about them a lot.")]),
        ("whatsapp-notices.txt", FRIENDS, [(C, "What happened?"), (S, "My boss shouted")]),
        (
            "whatsapp-phone.txt",
            {"seeker": ["+44 7700 900123"]},
            [*ROTTEN, (S, "My boss shouted at me and I cried"), (C, "That sounds humiliating.")],
        ),
        ("whatsapp-spanish-clock.txt", FRIENDS, ROTTEN),
        ("whisperx.json", {"seeker": ["SPEAKER_01"], "counselor": ["SPEAKER_00"]}, SESSION),
        ("pairs.jsonl", {}, [(S, "I know nobody here."), (C, "That sounds lonely.")]),
        ("qualtrics.csv", {}, [(S, "I feel low."), (C, "What happened?")]),
        ("seconds.vtt", {}, SESSION[1:]),
        ("convokit-self-root", {}, [(S, "I am tired."), (C, "Since when?")]),
    ],
)
def test_only_what_was_said_is_read(name, options, ending):
    assert turns(read(CASES / name, **options)[0])[-len(ending) :] == ending


@pytest.mark.parametrize(
    ("name", "ids"),
    [
        ("claude-retry.json", ["c-71"]),
        ("id-is-transcript.jsonl", ["k-01", "k-02"]),
        ("qualtrics.csv", ["R_1a", "R_2b"]),
    ],
)
def test_ids(name, ids):
    assert [identifier for _, identifier in keys(read(CASES / name))] == ids


@pytest.mark.parametrize(
    ("name", "options", "label"), [("otter.txt", OTTER, "Unknown Speaker"), ("zoom-third.vtt", ZOOM, "Sam McKay")]
)
def test_a_third_speaker_is_asked_about(name, options, label):
    with pytest.raises(InputError, match=f"--ignore '{label}'") as caught:
        read(CASES / name, **options)
    assert caught.value.choice.wanted == [label]


@pytest.mark.parametrize(
    ("name", "flags", "speakers", "conversations"),
    [
        ("worker-ids.csv", [], [S, C, S, C], 2),
        ("no-speaker-column.csv", [], [S, C, S, C], 1),
        ("advice-loop.csv", ["--column", "seeker=stimulus", "--column", "reply=model_response"], [S, C] * 3, 3),
        ("folder-odd-column", [], [C, S, C, S], 2),
        ("teams-old.docx", [], [C, S, C], 1),
        ("otter.txt", [], [C, S, C, C], 1),
        ("whatsapp-phone.txt", [], [S, C, S, C], 1),
    ],
)
def test_following_the_errors_gives_the_right_reading(tmp_path, capsys, name, flags, speakers, conversations):
    label = r"(?:'[^']*'|\w+)"
    advice = re.compile(
        rf"--column speaker=(?!NAME)\w+|--alternate seeker|--separate-rows|--ignore {label}"
        rf"|(?<=such as )--seeker {label}(?: --counselor {label})?"
    )
    flags, out = list(flags), tmp_path / "out.csv"
    for _ in range(3):
        if main(["convert", str(CASES / name), *flags, "--out", str(out)]) == 0:
            break
        flags += shlex.split(advice.search(capsys.readouterr().err.rpartition("error:")[2])[0])
    found = read(out)
    assert [message.speaker for each in found for message in each.messages] == speakers
    assert len(found) == conversations
