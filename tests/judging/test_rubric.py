from collections import Counter

import pytest

from feedback_model.errors import InputError
from feedback_model.judging.rubric import load_rubric

SKILL = '[[skills]]\nname = "warmth"\ndescription = "Is warm."\n'


def test_built_in_rubrics():
    hill, esc = load_rubric("hill"), load_rubric("esc-eval")
    assert hill.scale is None and Counter(s.stage for s in hill.skills) == {"exploration": 3, "insight": 3, "action": 3}
    assert esc.scale == (0, 4)
    assert " ".join(s.name for s in esc.skills) == "fluency expression empathy information skill humanlikeness overall"


def test_a_rubric_may_be_json(tmp_path):
    (tmp_path / "own.json").write_text('{"kind": "pairwise", "skills": [{"name": "pace", "description": "Waits."}]}')
    rubric = load_rubric(tmp_path / "own.json")
    assert (rubric.name, rubric.skills[0].name) == ("own", "pace")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("kind = ", "not TOML or JSON"),
        (SKILL, "kind is None"),
        ('kind = "pairwise"', r"no \[\[skills\]\]"),
        (f'kind = "scale"\nscale = [5, 1]\n{SKILL}', r"scale is \[5, 1\]"),
        (f'kind = "pairwise"\n{SKILL}{SKILL}', "skill 2: the name 'warmth' is taken"),
        (f'kind = "pairwise"\n{SKILL}stag = "x"', "'stag' is unknown"),
        (f'kind = "pairwise"\n{SKILL.replace("warmth", "=cmd")}', "cannot be a column"),
        (f'format_version = 2\nkind = "pairwise"\n{SKILL}', "format_version 2"),
    ],
)
def test_a_faulty_rubric_is_refused(tmp_path, text, message):
    (tmp_path / "own.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        load_rubric(tmp_path / "own.toml")


def test_unknown_names_list_the_choices():
    with pytest.raises(InputError, match="Use esc-eval, hill, lend-an-ear"):
        load_rubric("hil")
    with pytest.raises(InputError, match=r"no skill 'warmth'\. Use fluency"):
        load_rubric("esc-eval").only(["warmth"])
