import io
import json
from collections import Counter

import pandas as pd
import pytest

from feedback_model.api.simulating import make_roles
from feedback_model.errors import InputError
from feedback_model.simulation.roles import attributes
from tests.llm.mock_server import completion


@pytest.fixture(scope="module")
def many():
    return make_roles(count=2000, seed=3)


def test_a_seed_fixes_the_roles_and_a_larger_count_extends_them(many):
    pd.testing.assert_frame_equal(make_roles(count=5, seed=3), many.head(5))
    assert set(make_roles(count=5, seed=4).card).isdisjoint(many.card)


def test_every_stressor_of_six_groups_is_drawn(many):
    assert many.stressor_group.nunique() == 6
    assert many.stressor.nunique() == sum(map(len, attributes()["stressors"].values())) >= 48


def test_life_events_are_one_to_five_and_distinct(many):
    events = many.life_events.str.split(" | ", regex=False)
    assert set(events.map(len)) == {1, 2, 3, 4, 5}
    assert all(len(set(each)) == len(each) for each in events)


@pytest.mark.parametrize(
    ("words", "rule"),
    [
        ("retired", "age >= 62"),
        ("grown children", "age >= 48"),
        ("Your spouse died", "family.str.contains('widowed')"),
        ("Your divorce", "family.str.contains('divorced')"),
        ("Your child is|Your first child", "~family.str.contains('no children')"),
        ("Your manager|Colleagues keep", "~occupation.str.contains('student|retired|out of work|owner')"),
        ("failed an exam", "occupation.str.contains('student')"),
        ("Less experienced men", "gender == 'woman'"),
        ("Your mother died", "~family.str.contains('with parents')"),
    ],
)
def test_a_card_is_consistent(many, words, rule):
    cards = many[many.card.str.contains(words)]
    assert len(cards) and cards.eval(rule, engine="python").all()


def test_every_trait_is_on_the_card(many):
    role = many.iloc[0]
    assert len(attributes()["traits"]) == 13
    assert all(options[role[name]] in role.card for name, options in attributes()["traits"].items())


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "parquet"])
def test_the_command_writes_roles_that_read_back(cli, tmp_path, suffix):
    assert cli("roles", "--count", 3, "--seed", 1, "--out", tmp_path / f"r.{suffix}").status == 0
    assert make_roles(tmp_path / f"r.{suffix}").card.tolist() == make_roles(count=3, seed=1).card.tolist()


def test_prose_replaces_a_card_unless_it_was_cut(cli, mock_llm):
    server = mock_llm(["You are tired.", completion("You are", finish="length")])
    result = cli("roles", "--count", 2, *server.flags, "--concurrency", 1)
    roles = pd.read_csv(io.StringIO(result.out))
    assert roles.card.tolist() == ["You are tired.", roles.notes[1]]
    assert roles.prose_status.tolist() == ["ok", "truncated"]
    planned = cli("roles", "--count", 9, "--limit", 3, *server.flags, "--dry-run")
    assert planned.out.count("=== Call") == 1 and len(server.requests) == 2


def test_other_kinds_of_card(tmp_path):
    (tmp_path / "judge.json").write_text(json.dumps({"pid": "p1", "role": "A baker.", "challenge": "Debt"}) + "\n")
    (tmp_path / "eval.json").write_text(json.dumps([{"id": 7, "base": "Age: 30\nProblem: Rent", "source": "MHP"}]))
    (tmp_path / "own.csv").write_text("ID,Situation\n007,My dog died.\n008,\n")
    roles = make_roles(sorted(tmp_path.iterdir()))
    assert roles.role_id.tolist() == ["7", "p1", "007"]
    assert roles.card.tolist()[:2] == ["Age: 30\nProblem: Rent", "A baker."] and "My dog died." in roles.card[2]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"role_id": ["a", "a"], "card": ["x", "y"]}, "'a' occurs twice"),
        ({"role_id": ["a"], "card": [" "]}, "card ' ' is empty"),
        ({"card": ["x"], "format_version": [2]}, "from a later release"),
        ({"name": ["x"], "age": [3]}, "no column 'card'"),
        ({"speaker": ["seeker"], "text": ["Hi"]}, "nothing here has a situation"),
    ],
)
def test_bad_roles_are_refused(table, message):
    with pytest.raises(InputError, match=message):
        make_roles(pd.DataFrame(table))


def test_the_published_roles_and_cards(corpora):
    files = ["esc-judge/roles-v1.json", "esc-eval/card_high_en.json", "esconv/FailedESConv.json"]
    roles = make_roles([corpora / name for name in files])
    assert Counter(roles.source) == {"esc-judge": 100, "esc-eval": 331, "situation": 196}
