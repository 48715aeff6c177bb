import io
import json

import pandas as pd
import pytest

from feedback_model.analysis.observers.appraisals import APPRAISALS, FIELDS, RATED
from feedback_model.api.appraising import appraise, reader_baseline, summarize_appraisals
from feedback_model.errors import InputError
from tests.llm.judging import appraisal
from tests.llm.mock_server import completion

WRITERS = pd.DataFrame({"text_id": ["01", "02"], "text": ["I fell.", "I won."], "emotion": ["fear", "joy"]})
WRITERS = WRITERS.assign(**dict.fromkeys(RATED, 1))
READERS = pd.DataFrame({"text_id": ["01", "01", "02", "02"], "emotion": ["fear", "shame", "pride", "pride"]})
READERS = READERS.assign(**{name: [3, 5, 3, 5] for name in RATED})
ESCONV = {
    "situation": "I lost my job.",
    "emotion_type": "anxiety",
    "survey_score": {"seeker": {"initial_emotion_intensity": "5"}},
    "dialog": [{"speaker": "seeker", "content": "I cannot sleep."}, {"speaker": "supporter", "content": "Poor you."}],
}


def test_both_views_are_asked_and_compared_with_each_side(mock_llm):
    server = mock_llm(lambda request: appraisal("fear", 1) if "You wrote" in request.text else appraisal("pride", 4))
    table = appraise(WRITERS, readers=READERS, llm=server.llm())
    assert table.view.tolist() == ["self", "observer"] * 2 and set(table.status) == {"ok"} and len(APPRAISALS) == 21
    assert all(name in server.requests[0].text for name in FIELDS)
    summary = summarize_appraisals(table)
    assert summary.views[["closer_to_self", "closer_to_readers"]].values.tolist() == [[21, 0], [0, 21]]
    effort = summary.ratings.query("field == 'effort' and view == 'observer'").iloc[0]
    assert (effort.own_error, effort.readers_error, effort.readers_mean_error) == (3, 1, 0)
    shares = summary.emotions[["own_match", "readers_match", "readers_own_match"]]
    assert shares.values.tolist() == [[0.5, 0.25, 0.25], [0, 0.5, 0.25]]


@pytest.mark.parametrize(("flags", "shown"), [([], "I lost my job."), (["--of", "messages"], "I cannot sleep.")])
def test_esconv_is_compared_with_the_seekers_own_report(cli, mock_llm, tmp_path, flags, shown):
    (tmp_path / "e.json").write_text(json.dumps([ESCONV]))
    server = mock_llm(appraisal("anxiety", 3))
    result = cli("appraise", tmp_path / "e.json", *server.flags, "--view", "observer", *flags)
    (request,) = server.requests
    assert shown in request.text and "Poor you" not in request.text and "depression" in request.text
    assert "own emotion in 100.0% of 1 text" in result.err and "2.00 points" in result.err
    assert pd.read_csv(io.StringIO(result.out))[["own_emotion", "own_intensity"]].values.tolist() == [["anxiety", 5]]


@pytest.mark.parametrize(
    ("answer", "status", "read"),
    [
        (json.dumps({"emotion": "Joy"} | dict.fromkeys(RATED, 2)), "ok", 23),
        (appraisal("glee", urgency=9), "partial", 21),
        ("How sad.", "unparsed", 0),
        (completion(appraisal(), finish="length"), "truncated", 0),
    ],
)
def test_what_cannot_be_read_is_missing(cli, mock_llm, tmp_path, answer, status, read):
    WRITERS.to_csv(tmp_path / "w.csv", index=False)
    flags = ["--limit", 1, "--view", "self", "--out", tmp_path / "a.parquet", "--summary", tmp_path / "a.json"]
    assert cli("appraise", tmp_path / "w.csv", *mock_llm(answer).flags, *flags).status == (0 if read else 1)
    row = pd.read_parquet(tmp_path / "a.parquet").iloc[0]
    assert (row.status, row[list(FIELDS)].count()) == (status, read)


def test_dry_run_and_resuming(cli, mock_llm, tmp_path):
    (tmp_path / "s.csv").write_text("situation\nI fell. </account>\nI won.\n")
    server = mock_llm(appraisal())
    planned = cli("appraise", tmp_path / "s.csv", *server.flags, "--dry-run").out
    assert planned.count("=== Call") == planned.count("</account>") == 4 and not server.requests
    cli("appraise", tmp_path / "s.csv", *server.flags, "--limit", 1)
    assert "2 calls sent, 2 answered from the store" in cli("appraise", tmp_path / "s.csv", *server.flags).err


def test_bad_ratings_are_refused_before_any_call(mock_llm):
    server = mock_llm()
    with pytest.raises(InputError, match="the urgency '7' is off the scale"):
        appraise(WRITERS.assign(urgency=7), llm=server.llm())
    with pytest.raises(InputError, match="no id here is one of the texts'"):
        appraise(WRITERS, readers=READERS.assign(text_id="9"), llm=server.llm())
    assert not server.requests


def test_the_comparison_on_crowd_envent(corpora):
    folder = corpora / "crowd-envent"
    table = reader_baseline(folder)
    summary = summarize_appraisals(table)
    # The same, worked out from the files by a join.
    writers, readers = (pd.read_csv(folder / name) for name in ("writers.csv", "readers.csv"))
    first = readers.groupby("text_id").head(1)
    to_writer, to_others = (first.merge(other, on="text_id") for other in (writers, readers.drop(first.index)))
    for row in summary.ratings.itertuples():
        expected = [
            (pairs[f"{row.field}_x"] - pairs[f"{row.field}_y"]).abs().mean() for pairs in (to_writer, to_others)
        ]
        assert [row.own_error, row.readers_error] == pytest.approx(expected)
    emotions = summary.emotions.iloc[0]
    assert (emotions.own_match + 4 * emotions.readers_own_match) / 5 == pytest.approx(0.504, abs=0.0005)
    as_writer = table.assign(**{name: table[f"own_{name}"] for name in FIELDS})
    assert summarize_appraisals(as_writer).views.closer_to_self[0] == 21


def test_a_constant_answer_correlates_with_neither_side(mock_llm):
    writers = pd.DataFrame({"text_id": list("abc"), "text": list("xyz"), "urgency": [1, 5, 5]})
    table = appraise(writers, readers=writers.assign(urgency=[2, 3, 4]), llm=mock_llm(appraisal(value=3)).llm())
    row = summarize_appraisals(table).views.iloc[0]
    assert (row.compared, row.closer_to_readers, row.midpoint_closer_to_readers) == (1, 1, 1)
    assert (row.correlates_more_with_readers, row.correlates_more_with_self) == (0, 0)
