import pandas as pd
import pytest

import feedback_model as fm

TALK = pd.DataFrame({"speaker": ["Ann", "Bo"], "text": ["I lost my job.", "What happened?"]})


def test_from_python_an_error_names_the_argument():
    with pytest.raises(fm.InputError, match=r"In Python, .*--seeker is options=ReadOptions\(seeker=\.\.\.\)"):
        fm.read(TALK)
    assert str(fm.InputError("'--odd' is no group", fix="Leave out --pair-by.")).endswith(
        "(In Python, --pair-by is pair_by=)"
    )


def test_the_command_line_speaks_of_flags_alone(cli, tmp_path):
    TALK.to_csv(tmp_path / "talk.csv", index=False)
    done = cli("convert", tmp_path / "talk.csv")
    assert done.status == 2 and "--seeker" in done.err and "Python" not in done.err
