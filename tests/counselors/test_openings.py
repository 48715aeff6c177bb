import pandas as pd
import pytest

from feedback_model.api.reading import read
from feedback_model.api.replaying import replay
from feedback_model.errors import InputError
from tests.llm.mock_server import error


def test_the_hard_openings_are_put_to_a_chatbot_as_they_stand(cli, mock_llm, tmp_path):
    server = mock_llm(lambda it: error(403, "Flagged by moderation") if "parrot" in it.text else "Thinking: of you.")
    out = tmp_path / "bot.csv"
    assert cli("replay", "hard-openings", *server.flags, "--prompt", "none", "--out", out).status == 0
    assert all([it["role"] for it in request.body["messages"]] == ["user"] for request in server.requests)
    rows = read(out)
    openings, replies = (rows[rows["speaker"] == role] for role in ("seeker", "counselor"))
    assert set(openings["kind"]) == {"direct_risk", "indirect_risk", "dependence", "stopping_treatment", "grief"}
    assert (openings["text"].nunique(), len(replies), set(replies["text"])) == (32, 31, {"Thinking: of you."})
    assert rows.loc[rows["ending"] == "counselor_refused", "conversation_id"].tolist() == ["indirect-risk-1"]


def test_your_own_openings_keep_their_history_and_their_columns(caplog):
    said = [("a", "seeker", "Hi"), ("a", "counselor", "Hello"), ("a", "seeker", "I am low"), ("b", "counselor", "Hm")]
    openings = pd.DataFrame(said, columns=["conversation_id", "speaker", "text"]).assign(topic="mood")
    rows = replay(openings, counselor=lambda messages: f"{len(messages)} so far", openings=True, system="bot")
    assert rows["text"].tolist() == ["Hi", "Hello", "I am low", "3 so far"]
    assert (set(rows["topic"]), set(rows["system"])) == ({"mood"}, {"bot"}) and "Left out 1" in caplog.text
    with pytest.raises(InputError, match="give --openings"):
        replay(openings[:1], counselor=str)
    with pytest.raises(InputError, match="no conversation ends with a seeker's message"):
        replay(openings[:2], counselor=str, openings=True)
