import pytest

from feedback_model.analysis.metadata import MetadataCollector
from feedback_model.analysis.settings import Settings
from feedback_model.analysis.sharing import POOLED
from feedback_model.conversation import Conversation, Message
from feedback_model.errors import InputError


def conversations(system="a", **columns):
    rows = [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]
    return [
        Conversation(system, f"{system}{number}", [Message("seeker", f"I am {system}{number}.", metadata=row)])
        for number, row in enumerate(rows)
    ]


def collected(given, **settings):
    collector = MetadataCollector(Settings(**settings))
    for conversation in given:
        collector.add(conversation, [0])
    return collector


def levels(given, **settings):
    collector = collected(given, by=["it"], **settings)
    found, kept = collector.levels(collector.frame())
    return list(found["it"]), kept["it"]


def test_levels_join_spellings_and_cut_many_numbers():
    assert levels(conversations(it=["Job", "job", "job", "Loss"]))[0] == ["job", "job", "job", "Loss"]
    assert levels(conversations(it=range(20, 40)))[1] == ["20 to 24", "25 to 29", "30 to 34", "35 to 39"]


@pytest.mark.parametrize("gap", ["NA", "N/A", "#N/A", "NaN", "NULL", " ", float("nan")])
def test_a_missing_value_pairs_and_groups_nothing(gap):
    given = conversations(it=[*range(20, 40), gap], role=["x", *[gap] * 20])
    assert len(levels(given)[1]) == 4
    assert collected(given, pair_by="role", group="role").frame()["role"].count() == 1


def test_without_text_a_value_needs_five_conversations():
    found, kept = levels(conversations(it=["fear"] * 5 + ["Okafor"] * 4 + ["我很难过"]), text=False)
    assert (found, kept) == (["fear"] * 5 + [POOLED] * 5, ["fear"])


def test_paired_copies_count_once():
    first, second = (conversations(system, it=["Okafor"] * 3, role="xyz") for system in "ab")
    assert levels(first + second, text=False)[1] == ["Okafor"]
    assert levels(first + second, text=False, pair_by="role")[1] == []
    same_ids = [Conversation("b", one.id, other.messages) for one, other in zip(first, second, strict=True)]
    same_words = [Conversation("b", other.id, one.messages) for one, other in zip(first, second, strict=True)]
    assert levels(first + same_ids, text=False)[1] == levels(first + same_words, text=False)[1] == []


def test_without_text_a_range_does_not_give_away_its_ends():
    found, kept = levels(conversations(it=range(7700900100, 7700900140)), text=False)
    assert len(set(found)) == 4 and not kept and "7700" not in "".join(found)


@pytest.mark.parametrize("named", [{"group": "IT"}, {"raters": ["it"]}, {"group": "staff"}])
def test_people_are_always_replaced(named):
    given = conversations(it=["Zoe Poe"] * 6 + ["Ann Roe"] * 6, staff=[17] * 6 + [4] * 6)
    assert levels(given, text=False, **named) == (["it 1"] * 6 + ["it 2"] * 6, [])


def test_the_user_can_vouch_for_a_column_but_not_for_people():
    assert levels(conversations(it=["grief", "fear"]), text=False, keep_values=["It"])[1] == ["fear", "grief"]
    with pytest.raises(InputError, match="always replaced"):
        Settings(by=["it"], group="it", keep_values=["it"])
