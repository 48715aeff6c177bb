import pytest

from training.written import written_blocks


def read(tmp_path, text):
    (tmp_path / "a.txt").write_text(text, encoding="utf-8")
    return written_blocks(tmp_path)


def test_unlisted_labels_are_absent_unless_the_passage_is_unkind(tmp_path):
    first, second = read(tmp_path, "# note\n> risk | Low.\nwarmth | Sorry.\nhostile | Fool.\n\n> - | Hi\n")
    kind, unkind = (passage.labels for passage in first.passages)
    assert (first.seeker["risk"], second.seeker["risk"], second.passages) == (1, 0, ())
    assert (kind["warmth"], kind["advice"], kind["heeds_distress"]) == (1, 0, 1)
    assert (unkind["hostile"], unkind["warmth"], unkind["heeds_distress"]) == (1, 0, 0)
    assert "advice" not in unkind and "dismissive" not in unkind


def test_an_unknown_label_names_its_file_and_line(tmp_path):
    with pytest.raises(ValueError, match=r"a\.txt: 'warm \| Sorry\.'"):
        read(tmp_path, "> - | Low.\nwarm | Sorry.\n")


def test_the_examples_parse_and_some_are_held_out():
    blocks = written_blocks()
    assert 0.05 < sum(block.held_out for block in blocks) / len(blocks) < 0.15
