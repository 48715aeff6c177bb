"""Release 1's models keep their cues, scores, flags and skills for ever. Never regenerate the expected files."""

from pathlib import Path

import pandas as pd
import pytest

import feedback_model as fm

FIXTURES = Path(__file__).parents[1] / "fixtures"
RECORDED = FIXTURES / "release-1"
TRANSCRIPTS, REPLIES = RECORDED / "transcripts.csv", RECORDED / "replies.csv"
MODELS = {"esconv-v1": "esconv-v1", "model-v1": FIXTURES / "model-v1"}
CHECKSUMS = {
    "esconv-v1": "a41fcb4569f877b57f5c6a5ac6fa0b0b623cdce3011470179b36a88ab3466fb5",
    "model-v1": "89bad281ebf56ee1dfea2c0fdabb771c658edf8fba37fdb0878c824784ef8c98",
}


def recorded(name, part):
    table = pd.read_csv(RECORDED / f"{name}-{part}.csv.gz")
    return table.fillna({"flags": ""})


def profile(model):
    scored = fm.load_model(model).score(list(fm.read_conversations(TRANSCRIPTS)), refits=True)
    refits = pd.DataFrame({"first_refit": scored.refits[:, 0], "last_refit": scored.refits[:, -1]})
    return pd.concat([scored.rows.filter(regex="skill_|stage"), refits], axis=1)


TABLES = {
    "cues": lambda model: fm.measure_cues(TRANSCRIPTS, model=model, replies=REPLIES),
    "replies": lambda model: fm.score(TRANSCRIPTS, model=model, replies=REPLIES, explain=True),
    "conversations": lambda model: fm.score(TRANSCRIPTS, model=model, explain=True, level="conversation"),
    "profile": profile,
}


@pytest.mark.parametrize("part", TABLES)
@pytest.mark.parametrize("name", MODELS)
def test_the_old_columns_come_first_with_the_old_values(name, part):
    expected = recorded(name, part)
    found = TABLES[part](MODELS[name]).iloc[:, : expected.shape[1]]
    pd.testing.assert_frame_equal(found, expected, check_dtype=False, check_column_type=False, rtol=1e-5, atol=1e-5)


@pytest.mark.parametrize("name", MODELS)
def test_the_checksum_is_the_one_that_run_files_hold(name):
    assert fm.load_model(MODELS[name]).checksum == CHECKSUMS[name]


@pytest.mark.parametrize("name", MODELS)
def test_every_cue_flag_and_skill_varies_in_the_record(name):
    cues = recorded(name, "cues")
    assert cues.shape[1] == 3 + 138 and (cues.nunique() > 1).all()
    assert (recorded(name, "profile").nunique() > 1).all()
    raised = set(recorded(name, "replies")["flags"].str.split(";").explode())
    assert raised == {"", "repetitive", "off_topic", "hostile", "out_of_range", "not_english", "crisis_unanswered"}
