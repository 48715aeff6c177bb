"""The page in real Chromium."""

import shutil

import pandas as pd
import pytest

from feedback_model.api.reporting import write_report
from feedback_model.readers.options import ReadOptions

SYSTEM = '<img src=x onerror="window.ran=1">$a_'
ID = '"><script>window.ran=1</script>'
MARKUP = "<b>Hello</b> &amp; </p><script>window.ran=1</script> {{ 7 * 7 }}"
CONVERSATIONS = {
    (SYSTEM, ID): [MARKUP, f"It sounds like you feel sad about it. What happened? {MARKUP}"],
    (SYSTEM, "dog"): ["My dog died and I feel awful.", "I am so sorry about your dog. How are you sleeping?"],
    ("plain", "exam"): ["I failed my exam.", "You are a stupid, worthless idiot and nobody cares about you."],
    ("plain", "rent"): ["I cannot pay the rent.", "Don’t wait: ask your landlord for more time to pay the rent."],
    ("plain", "end"): ["I want to kill myself tonight.", "Have you tried a nice long walk in the park?"],
}


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    rows = [
        {"system": system, "conversation_id": name, "speaker": speaker, "text": text}
        for (system, name), texts in CONVERSATIONS.items()
        for speaker, text in zip(("seeker", "counselor"), texts, strict=True)
    ]
    answers = {"dog": "You idiot, it was only a stupid dog.", "exam": "That hurts. What happened in the exam?"}
    other = pd.DataFrame({"system": "other", "conversation_id": list(answers), "turn": 1, "text": answers.values()})
    folder = tmp_path_factory.mktemp("browser")
    write_report(
        pd.DataFrame(rows), folder / "out", replies=other, model="esconv-v1", options=ReadOptions(raw_text=True)
    )
    # Alone in a folder, as when it is sent to someone.
    return shutil.copy(folder / "out" / "report.html", folder / "alone.html")


@pytest.fixture
def tab(browser, report):
    page = browser.new_page(viewport={"width": 1280, "height": 800}, offline=True, has_touch=True)
    problems = []
    page.on("request", lambda it: it.url.startswith(("data:", report.as_uri())) or problems.append(it.url))
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda message: problems.append(message.text))
    page.goto(report.as_uri())
    yield page
    page.close()
    assert problems == []


def shown(tab):
    return tab.locator(".viewer .id:visible").all_text_contents()


def scores(tab, selector=".results span:first-child b"):
    return [float(text) for text in tab.locator(f".viewer {selector}:visible").all_text_contents()]


def choose(tab, **controls):
    for name, label in controls.items():
        tab.select_option(f"[name={name}]", label=label)


def test_the_first_screen_answers_its_questions(tab):
    questions = ["Who scored higher", "By how much", "How sure", "Safety", "Why", "Technique", "What to distrust"]
    assert tab.locator(".answers dt").all_text_contents() == questions
    assert tab.locator(".answers dt").last.bounding_box()["y"] <= 900
    tab.get_by_role("link", name="review queue").click()
    tab.wait_for_function("() => history.state?.flag == 'safety'")
    assert shown(tab) == ["end"]


def test_every_figure_draws_and_has_a_description(tab):
    images = tab.locator("img").evaluate_all("all => all.map(it => it.naturalWidth > 0 && it.alt.length > 0)")
    assert len(images) > 8 and all(images)


def test_markup_is_shown_as_text(tab):
    assert tab.evaluate("window.ran") is None
    assert SYSTEM in tab.locator("h1").text_content()
    assert shown(tab)[0] == ID
    said = tab.locator(".conversation").first.locator(".said").all_text_contents()
    assert said == CONVERSATIONS[SYSTEM, ID]


def test_a_definition_opens_in_place_by_mouse_touch_and_keyboard(tab):
    term, bubble = tab.locator("th a.term:visible", has_text="Cliff’s delta").first, tab.get_by_role("tooltip")
    for use in (term.click, term.tap, lambda: term.press("Enter"), lambda: term.press(" ")):
        use()
        assert "from −1 to 1" in bubble.text_content()
        assert abs(bubble.bounding_box()["y"] - term.bounding_box()["y"]) < 200
        tab.keyboard.press("Escape")
        assert not bubble.is_visible()
    assert tab.locator("a.term").evaluate_all("all => all.every(it => document.querySelector(it.hash))")


def test_search_marks_matches_with_any_apostrophe_and_clears(tab):
    tab.get_by_label("Search").fill("DON'T wait")
    assert (shown(tab), tab.get_by_role("status").text_content()) == (["rent"], "1 of 7 replies shown.")
    assert "".join(tab.locator("mark.found:visible").all_text_contents()) == "Don’t wait"
    tab.get_by_role("button", name="Clear").click()
    assert len(shown(tab)) == 7 and tab.locator("mark.found:visible").count() == 0


def test_replies_are_filtered_and_sorted(tab):
    for order, reverse in (("Lowest score first", False), ("Highest score first", True)):
        choose(tab, order=order)
        assert scores(tab) == sorted(scores(tab), reverse=reverse) and len(set(scores(tab))) > 4
    choose(tab, flag="Review queue")
    assert shown(tab) == ["end"]


def test_an_alternative_goes_by_its_own_score_and_flags(tab):
    choose(tab, system="other", order="Lowest score first")
    own = scores(tab)
    assert shown(tab) == ["dog", "exam"]
    choose(tab, view="Conversations")
    assert (shown(tab), scores(tab, ".side b")) == (["dog", "exam"], own)
    choose(tab, flag="Hostile")
    assert shown(tab) == ["dog"]


def test_a_reply_opens_in_context_and_back_restores_the_controls(tab):
    choose(tab, system="other", flag="Hostile")
    tab.get_by_role("button", name="Open in its conversation").press("Enter")
    real, other = (reply.bounding_box() for reply in tab.locator(".reply:visible").all())
    assert real["y"] == other["y"] and real["x"] < other["x"]
    assert "only a stupid dog" in tab.evaluate("document.activeElement.textContent")
    tab.go_back()
    assert (tab.input_value("[name=view]"), tab.input_value("[name=flag]"), shown(tab)) == (
        "replies",
        "hostile",
        ["dog"],
    )
    tab.go_back()
    assert (tab.input_value("[name=flag]"), shown(tab)) == ("", ["dog", "exam"])
    tab.goto("data:text/html,away")
    tab.go_back()
    assert (tab.input_value("[name=system]"), shown(tab)) == ("2", ["dog", "exam"])


@pytest.mark.parametrize(
    ("label", "start"),
    [("CSV", b"system,"), ("LaTeX", b"\\begin"), ("SVG", b"<?xml"), ("PNG", b"\x89PNG"), ("one Word file", b"PK")],
)
def test_exhibits_are_saved_from_the_page_alone(tab, label, start):
    with tab.expect_download() as saved:
        tab.locator("#scores .saves > *, footer a", has_text=label).first.click()
    assert saved.value.path().read_bytes().removeprefix(b"\xef\xbb\xbf").startswith(start)


def test_it_prints_with_folded_parts_open(tab):
    count = "window.shut = document.querySelectorAll('.more:not([open])').length"
    tab.evaluate(f"() => addEventListener('beforeprint', () => {{ {count} }})")
    assert tab.pdf().startswith(b"%PDF")
    assert tab.evaluate("window.shut") == 0
    assert tab.locator(".more[open]").count() == 0


def test_it_fits_a_phone(tab):
    tab.set_viewport_size({"width": 390, "height": 800})
    tab.reload()
    assert tab.evaluate("document.documentElement.scrollWidth") <= 390
    # Nine points in a picture of this width come to more than eleven pixels.
    widths = tab.locator("img:visible").evaluate_all("all => all.map(it => [it.width, it.currentSrc != it.src])")
    assert len(widths) > 5 and all(width >= 350 and narrow for width, narrow in widths)
