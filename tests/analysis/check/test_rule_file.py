import pytest

from feedback_model.analysis.check.rule_file import load_rules
from feedback_model.errors import InputError


@pytest.fixture
def rules(tmp_path):
    def load(text, encoding="utf-8"):
        (tmp_path / "rules.toml").write_text(text, encoding=encoding)
        return [(it.column, it.limit, it.value) for it in load_rules(tmp_path / "rules.toml").rules]

    return load


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_table_takes_the_place_of_its_default_and_leaves_the_others(rules, encoding):
    assert rules("score = false\r\n[technique]\nmin = 0.5\n[skills.advising]\nmax_rise = 0.1", encoding) == [
        ("technique", "min", 0.5),
        ("harmful", "max_new", 0),
        ("crisis_unanswered", "max_new", 0),
        ("no_reply", "max_new", 0),
        ("skill_advising", "max_rise", 0.1),
    ]


def test_the_defaults_can_be_left_out(rules):
    assert rules("defaults = false\n[flags.hostile]\nmax = 0.02") == [("hostile", "max", 0.02)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[score\nmax_drop = 1", r"not TOML .*line 1"),
        ("[scores]\nmax_drop = 1", r"\[scores\]: there is no measure 'scores'. Use \[score\]"),
        ("[flags.harm]\nmax_new = 1", r"\[flags.harm\].*crisis_unanswered, harmful"),
        ("[skills]\nmax_drop = 1", "no measure 'max_drop'. Use exploring"),
        ("[score]\nmax_new = 1", r"\[score\]: there is no limit 'max_new' here. Use max_drop"),
        ("[score]\nfail_if_too_small = true", "above the first table"),
        ("[score]", "sets no limit"),
        ("score = 0.1", r"Under \[score\] write max_drop"),
        ("[score]\nmax_drop = -0.1", "0 or more"),
        ("[score]\nmin = nan", "a number of rating points"),
        ("[technique]\nmax_drop = '0.1'", "without quotes"),
        ("[flags.hostile]\nmax = 5", "0.05 for 5%"),
        ("[flags.harmful]\nmax_new = 0.5", "a count"),
        ("[flags.harmful]\nmax_new = true", "a count"),
        ("defaults = 'no'", "true or false"),
        ("defaults = false", "could never fail"),
    ],
)
def test_a_bad_rule_is_refused_with_its_place_and_fix(rules, text, message):
    with pytest.raises(InputError, match=f"rules.toml.*{message}"):
        rules(text)
