import pandas as pd
import pytest

from feedback_model.report.render.drawing import fit_all, interval_plot, new_panels
from feedback_model.report.render.images import labels_of, render, render_for_phone
from feedback_model.report.render.page import Figure, Page, Section
from feedback_model.report.render.writing import write_page


def plot(*labels):
    frame = pd.DataFrame({"label": labels, "value": 1.0, "low": 0.0, "high": 2.0, "series": "one"})
    return interval_plot(frame, xlabel="Score")


@pytest.mark.parametrize("count", range(1, 10))
def test_panels_fill_every_row(count):
    figure, panels = new_panels(count)
    places = [axes.get_subplotspec() for axes in panels]
    rows, columns = places[0].get_geometry()[:2]
    assert len(figure.axes) == count and sum(len(place.colspan) for place in places) == rows * columns


def test_long_names_stay_distinct_and_short():
    start = "an-experimental-counselor-with-memory-" * 3
    names = [f"{start}{middle}-{start}{end}" for middle in ("warm", "cold") for end in ("v1", "v2")]
    labels = fit_all(names, 24, 2)
    assert len(set(labels)) == 4 and max(map(len, labels)) <= 49
    assert fit_all(["short", "short"]) == ["short", "short"]


def test_a_phone_gets_a_narrow_copy_and_the_original_stays():
    figure = plot("A label that is long enough to be wrapped on a phone")
    narrow = render_for_phone(figure)
    assert narrow.width < 400 < render(figure)[0].width
    assert labels_of(figure) == ["A label that is long enough to be wrapped on a phone", "Score", "one"]


def test_a_script_that_the_font_lacks_is_warned_of_once(tmp_path, caplog):
    figures = [Figure(name, plot("相談", "Ελληνικά"), "") for name in "ab"]
    write_page(Page("", sections=[Section("", figures)]), tmp_path)
    (warning,) = [record.message for record in caplog.records if "font lacks" in record.message]
    assert "相 談" in warning and "λ" not in warning
