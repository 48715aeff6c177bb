import io

import pandas as pd
import pytest
from openpyxl import load_workbook

from feedback_model.api.judging import export_sheet, judge, measure_agreement
from feedback_model.errors import InputError
from tests.llm.judging import CURT, KIND, prefers, talks

# The kind reply is zebra's in even roles and aardvark's in odd ones, so that true verdicts vary.
BOTH = pd.concat([talks("zebra", "That sounds painful.", 8), talks("aardvark", "=1+1 Move on.", 8)], ignore_index=True)
ODD = BOTH.conversation_id.astype(int) % 2 == 1
BOTH.loc[ODD, "system"] = BOTH.system.map({"zebra": "aardvark", "aardvark": "zebra"})
ONE = {"skills": ["gentle_challenge"]}
HEADING = "gentle_challenge (A, B or tie)"


def filled(sheet):
    return sheet.assign(**{HEADING: sheet.conversation_a.str.contains("painful").map({True: "a", False: " B"})})


def test_a_sheet_is_blind_shuffled_and_balanced(cli, tmp_path):
    BOTH.to_csv(tmp_path / "in.csv", index=False)
    assert cli("judge", tmp_path / "in.csv", "--export-sheet", tmp_path / "s.csv").status == 0
    text, key = (tmp_path / "s.csv").read_text(), pd.read_csv(tmp_path / "s.key.csv", dtype=str)
    assert "zebra" not in text and "conversation_id" not in text
    assert pd.read_csv(io.StringIO(text)).conversation_b.str.startswith("Seeker: ").all()
    assert (key.shown_as_a == "zebra").sum() == 4 and not key.conversation_id.is_monotonic_increasing
    assert "gentle_challenge: The counselor" in (tmp_path / "s.instructions.txt").read_text()


def test_sheets_read_back_after_spreadsheets_have_saved_them(cli, mock_llm, tmp_path):
    sheet = filled(export_sheet(BOTH, tmp_path / "s.xlsx", **ONE))
    sheet[::-1].to_csv(tmp_path / "ann.csv", sep=";", index=False, encoding="utf-8-sig", lineterminator="\r\n")
    sheet.rename(columns=str.upper).to_excel(tmp_path / "bo.xlsx", index=False)
    # The judge meets the systems in the other order.
    judge(BOTH[::-1], llm=mock_llm(prefers("painful")).llm(), **ONE).to_csv(tmp_path / "j.csv", index=False)
    flags = ["--key", tmp_path / "s.key.csv", "--judgements", tmp_path / "j.csv"]
    table = pd.read_csv(io.StringIO(cli("agreement", tmp_path / "ann.csv", tmp_path / "bo.xlsx", *flags).out))
    assert table.comparison.tolist() == ["among_raters", "rater_pair", "judge_vs_raters", *["judge_vs_rater"] * 2]
    assert table[["n", "kappa", "alpha"]].drop_duplicates().values.tolist() == [[8, 1, 1]]


def test_scores_are_matched_on_system_and_id(mock_llm, tmp_path):
    options = {"rubric": "esc-eval", "skills": ["empathy"]}
    sheet = export_sheet(BOTH, tmp_path / "s.csv", **options)
    sheet["empathy (0 to 4)"] = sheet.conversation.str.contains("painful").map({True: "4,0", False: "0 - very poor"})
    judged = judge(BOTH, llm=mock_llm(lambda request: f"Score: {4 * ('Move' in request.text)}").llm(), **options)
    row = measure_agreement(sheet, key=tmp_path / "s.key.csv", judgements=judged).iloc[0]
    assert (row.n, row.kappa, row.exact) == (16, -1, 0)
    with pytest.raises(InputError, match="'5' is off the scale"):
        measure_agreement(sheet.assign(**{"empathy (0 to 4)": 5}), key=tmp_path / "s.key.csv")


def test_a_wrong_key_or_cell_is_refused(tmp_path):
    sheet = filled(export_sheet(BOTH, tmp_path / "s.csv", **ONE))
    export_sheet(BOTH, tmp_path / "t.csv", seed=1, **ONE)
    with pytest.raises(InputError, match=r"is not in .*t\.key\.csv"):
        measure_agreement([sheet, sheet], key=tmp_path / "t.key.csv")
    with pytest.raises(InputError, match="this sheet is blinded"):
        measure_agreement([sheet, sheet])
    with pytest.raises(InputError, match="'both' is not a verdict"):
        measure_agreement(sheet.assign(**{HEADING: "both"}), key=tmp_path / "s.key.csv")


def test_exporting_again_loses_neither_ratings_nor_the_old_key(tmp_path):
    sheet = filled(export_sheet(BOTH, tmp_path / "s.csv", **ONE))
    export_sheet(BOTH, tmp_path / "s.csv", seed=1, **ONE)
    assert measure_agreement({"x": sheet, "y": sheet}, key=tmp_path / "s.key.csv").n[0] == 8
    sheet.to_csv(tmp_path / "s.csv", index=False)
    with pytest.raises(InputError, match="holds ratings"):
        export_sheet(BOTH, tmp_path / "s.csv", **ONE)


def test_a_long_transcript_continues_in_further_cells_and_none_is_a_formula(tmp_path):
    export_sheet([KIND, CURT.assign(text="=\x07" * 10_000)], tmp_path / "s.xlsx", limit=1)
    cells = [cell for cell in load_workbook(tmp_path / "s.xlsx").active[2] if cell.value]
    assert sum(cell.value.count("=") for cell in cells) == 20_000
    assert all(cell.data_type == "s" and len(cell.value) < 16_384 for cell in cells)
