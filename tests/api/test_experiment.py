import json
import re

import pandas as pd
import pytest

from feedback_model.api.experiment import prompt_experiment
from feedback_model.api.scoring import score
from feedback_model.counselors import experiment
from feedback_model.counselors.contexts import hold_out
from feedback_model.errors import FeedbackModelError, InputError
from feedback_model.model.store import load_model
from feedback_model.tables import to_table
from tests.llm.mock_server import completion
from tests.llm.talk import talk

TROUBLES = ("job", "exam", "sister", "rent", "health", "marriage")
ANSWERS = ("Ok.", "That sounds hard. What worries you most?", "You should rest.", "It makes sense that you feel low.")
CORPUS = [
    talk(
        str(n),
        f"S: I have worried about my {TROUBLES[n % 6]} for {n} days, ZEBRA.",
        f"C: {ANSWERS[n % 4]}",
        "S: I feel sad and I cannot sleep.",
        f"C: {ANSWERS[n // 4 % 4]}",
    )
    for n in range(60)
]


def counselor(request):
    """Answers each prompt in its own way, and is cut short on `rtf` whenever the seeker speaks of a job."""
    if "Thinking:" in request.text:
        return completion(
            "Thinking: hm\nReply: Tell me more, OKAPI.", finish="length" if "job" in request.text else "stop"
        )
    if "Stage:" in request.text:
        return f"Stage: comforting\nReply: {ANSWERS[3 if ' stage:' in request.text else 1]}"
    return "I see."


@pytest.fixture
def corpus(tmp_path):
    table = to_table(CORPUS)
    table["emotion_type"] = ["fear" if int(id) % 2 else "sadness" for id in table["conversation_id"]]
    table.to_csv(tmp_path / "corpus.csv", index=False)
    return tmp_path / "corpus.csv"


def test_the_report_is_paired_counts_failures_and_holds_no_text(cli, corpus, mock_llm, tmp_path):
    server, out, kept = mock_llm(counselor), tmp_path / "report", tmp_path / "replies.csv"
    result = cli("experiment", corpus, *server.flags, "--out", out, "--replies-out", kept)
    assert result.status == 0, result.err
    held_out = hold_out(CORPUS)[1]
    cut = sum("job" in each.messages[0].text for each in held_out)
    assert 0 < cut < len(held_out)
    assert result.err.index(f"{4 * len(held_out)} calls to make") < result.err.index("Sending text")
    summary = json.loads((out / "summary.json").read_text())
    pairs = {(row["a"], row["b"]): row for row in summary["comparisons"]}
    assert {(a, b) for a in ("human", "plain") for b in ("rtf", "hill", "guided")} < set(pairs)
    assert all(row["paired"] and row["n"] == len(held_out) - cut * ("rtf" in pair) for pair, row in pairs.items())
    assert [row["failed"] for row in summary["failures"]] == [0, cut, 0, 0]
    assert {(row["a"], row["b"]) for row in summary["technique_comparisons"]} == set(pairs)
    assert summary["systems"][0]["replies"] == len(held_out)
    assert {row["by"] for row in summary["subgroups"]} == {"stage", "emotion_type"}

    means = score(corpus, replies=kept).groupby("system")["score"].mean()
    assert summary["claims"][0]["estimate"] == pytest.approx(means["guided"] - means["plain"], abs=1e-3)
    written = "".join(path.read_text() for path in out.rglob("*.*") if path.suffix not in (".png", ".docx"))
    assert "a gain on the score that guided it" in written and "says nothing about GPT-4o" in written
    assert not re.search(f"ZEBRA |ZEBRA\\.|OKAPI\\.|cannot sleep|{tmp_path}", written)


def test_the_prompt_is_derived_on_some_conversations_and_tested_on_the_others(mock_llm, monkeypatch):
    explained, score_all = [], experiment.score_all

    def spy(model, conversations, **options):
        explained.extend(each.id for each in conversations)
        return score_all(model, conversations, **options)

    monkeypatch.setattr(experiment, "score_all", spy)
    server = mock_llm()
    llm = server.llm(dry_run=True)
    assert prompt_experiment(CORPUS, llm, model=load_model()) is None
    asked = {re.search(r"for (\d+) days", call.messages[1]["content"])[1] for call in llm.planned.values()}
    assert asked and sorted([*explained, *asked], key=int) == [each.id for each in CORPUS]
    assert server.requests == []


def test_the_guided_prompt_can_aim_at_technique(mock_llm):
    server = mock_llm(lambda request: f"Reply: {ANSWERS[1 if 'say back' in request.text else 2]}")
    result = prompt_experiment(CORPUS, server.llm(), model=load_model(), limit=4, aim="technique")
    gains = {(row["a"], row["b"]): row["mean_difference"] for row in result.summary["technique_comparisons"]}
    assert gains["hill", "guided"] > 0 == gains["rtf", "hill"] and result.summary["compliance"]
    assert "the technique that guided it" in result.summary["caution"]
    assert [claim["verdict"] for claim in result.claims] == ["not tested"] * 2


def test_a_prompt_that_always_fails_leaves_its_claims_untested(mock_llm):
    result = prompt_experiment(CORPUS, mock_llm("The seeker is sad. Go on.").llm(), model=load_model(), limit=3)
    assert [claim["verdict"] for claim in result.claims] == ["not tested"] * 2
    assert pd.DataFrame(result.summary["failures"])["unparsed"].tolist() == [0, 3, 3, 3]
    with pytest.raises(FeedbackModelError, match="finished no reply"):
        prompt_experiment(CORPUS, mock_llm(completion(None)).llm(), model=load_model(), limit=2)


@pytest.mark.parametrize("nothing", [completion(""), completion(None, refusal="No.")])
def test_an_experiment_without_a_reply_fails_and_writes_nothing(cli, corpus, mock_llm, tmp_path, nothing):
    (kept := tmp_path / "replies.csv").write_text("earlier")
    flags = [*mock_llm(nothing).flags, "--limit", "2", "--out", tmp_path / "report", "--replies-out", kept]
    assert cli("experiment", corpus, *flags).status == 1
    assert kept.read_text() == "earlier" and not (tmp_path / "report").exists()


@pytest.mark.parametrize(
    ("conversations", "options", "message"),
    [
        (CORPUS[:1], {}, "needs two or more"),
        ([*CORPUS, talk("x", "S: Hi", "C: Hi", system="bot")], {}, "the input has 2"),
        (CORPUS, {"by": ["emotoin"]}, "column 'emotoin'"),
    ],
)
def test_a_design_that_cannot_work_is_refused_before_any_call(mock_llm, conversations, options, message):
    server = mock_llm()
    with pytest.raises(InputError, match=message):
        prompt_experiment(conversations, server.llm(), model=load_model(), **options)
    assert server.requests == []
