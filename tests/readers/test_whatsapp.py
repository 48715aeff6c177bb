import pytest

from feedback_model.errors import InputError
from tests.readers.helpers import PAIR, read, texts, turns, zipped

WHO = {"seeker": ["Noor"], "counselor": ["Wes"]}
ANDROID, IOS = "09/03/2024, 20:03 - ", "[09/03/2024, 20:03:10] "


def chat(start, *more):
    return "\n".join([f"{start}Noor: I can't sleep.", *more, f"{start}Wes: What keeps you up?"])


@pytest.mark.parametrize(
    "start",
    [
        ANDROID,
        IOS,
        "3/9/24, 8:03\u202fPM - ",
        "9/3/24, 8:03\xa0p.\xa0m. - ",
        "09.03.24, 8:03 abends - ",
        "09/03/2024 à 20:03 - ",
        "2024-03-09 20 h 03 - ",
        "09/03/24 20.03 - ",
        "2024/3/9 下午8:03 - ",
        "2024. 3. 9. 오후 8:03 - ",
        "٩\u200f/٣\u200f/٢٠٢٤، ٨:٠٣ م - ",
        "[9.3.2024 klo 20.03.10] ",
        "\u200e[3/9/24, 8:03:10\u202fPM] ",
        "[8:03 pm, 09/03/2024] ",
    ],
)
def test_the_clocks_of_every_locale(load, caplog, start):
    assert turns(load("chat.txt", chat(start), **WHO)[0]) == PAIR
    assert "as a WhatsApp chat" in caplog.text


@pytest.mark.parametrize(
    "line",
    [
        ANDROID + "Die Sicherheitsnummer hat sich geändert.\nTippe, um mehr zu erfahren.",
        ANDROID + 'Wes changed the group name from "Us" to "Re: us"',
        *(
            f"{ANDROID}Wes: {text}"
            for text in (
                "<Medien ausgeschlossen>",
                "<Multimedia omitido>",
                "<Médias omis>",
                "You deleted this message",
                "Se eliminó este mensaje.",
                "Missed voice call",
                "null",
                "",
                "IMG-20240309-WA0001.jpg (file attached)",
                "location: https://maps.google.com/?q=1,2",
                "POLL:\nWhen?\nOPTION: Now (0 votes)",
            )
        ),
        IOS + "Our group: \u200eMessages and calls are end-to-end encrypted.",
        f"\u200e{IOS}Wes: \u200eBild weggelassen",
        f"\u200e{IOS}Wes: Plan.pdf • \u200e3 pages \u200edocument omitted",
        f"\u200e{IOS}Wes: \u200e<attached: 00000012-PHOTO.jpg>",
        IOS + "Wes: sticker omitted",
    ],
)
def test_the_app_says_nothing(load, line):
    assert turns(load("chat.txt", chat(IOS if IOS in line else ANDROID, line), **WHO)[0]) == PAIR


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("Look \u200eimage omitted", "Look"),
        ("Look \u200e<Diese Nachricht wurde bearbeitet.>", "Look"),
        ("IMG-1.jpg (Datei angehängt)\nLook", "Look"),
        ("<big hug>", "<big hug>"),
        ("This message was deleted by mistake, sorry", "This message was deleted by mistake, sorry"),
        ("He wrote\nWes: go away", "He wrote\nWes: go away"),
    ],
)
def test_what_a_person_typed_stays(load, typed, said):
    assert texts(load("chat.txt", chat(ANDROID, f"{ANDROID}Noor: {typed}"), **WHO)[0])[1] == said


def test_raw_text_keeps_placeholders(load):
    (conversation,) = load("chat.txt", chat(ANDROID, f"{ANDROID}Wes: <Media omitted>"), raw_text=True, **WHO)
    assert texts(conversation)[1] == "<Media omitted>"


def test_an_export_with_media_and_a_number_as_the_phone_writes_it(tmp_path):
    text = chat(IOS).replace("Noor", "\u202a+1\xa0(555)\xa0010\u20110199\u202c")
    members = {"_chat.txt": text, "1.jpg": bytes(range(256)) * 9, "Ann.vcf": "TEL:1\nTEL:2\n"}
    (conversation,) = read(zipped(tmp_path / "a.zip", members), seeker=["+1 (555) 010-0199"], counselor=["Wes"])
    assert turns(conversation) == PAIR


@pytest.mark.parametrize(
    "said", ["<I need immediate help>", "<vomits>", "<sick of social media>", "ok <no credit left>"]
)
def test_words_in_angle_brackets_are_speech(load, said):
    assert texts(load("a.txt", f"09/03/2024, 20:03 - Client: {said}\n")[0]) == [said]


def test_the_clock_may_come_first_and_a_name_may_have_quotation_marks(load):
    chat = '20:03, 09/03/2024 - Client: Low.\n20:04, 09/03/2024 - Sam "Boss" Roe: Hi.\n'
    with pytest.raises(InputError, match='Sam "Boss" Roe'):
        load("a.txt", chat)


@pytest.mark.parametrize(
    ("start", "pasted"),
    [
        (ANDROID, "2024-03-09 20:03 - "),
        (ANDROID, "09/03/24, 20:03 - "),
        (ANDROID, IOS),
        (ANDROID, "01/02/2024, 20:03 - "),
        (ANDROID, "09/03/2024, 03:00 - "),
        (ANDROID, "15/03/2024, 10:00 - "),
        (IOS, "[09/03/2023, 20:03:10] "),
        ("3/9/24, 8:03\u202fPM - ", "3/9/24, 8:03 AM - "),
        ("2024/3/9 下午8:03 - ", "2024/3/8 下午8:03 - "),
    ],
)
def test_a_pasted_line_with_another_form_of_date_or_out_of_order_stays(load, start, pasted):
    diary = f"{pasted}woke up in a panic\nand lay there"
    assert texts(load("chat.txt", chat(start, diary), **WHO)[0]) == [f"{PAIR[0][1]}\n{diary}", PAIR[1][1]]


@pytest.mark.parametrize(
    ("before", "at", "after"),
    [
        ("31/12/2023, 23:59", "01/01/2024, 09:00", "02/01/2024, 08:00"),
        ("1/12/24, 11:00 AM", "2/1/24, 12:30 PM", "2/1/24, 1:00 PM"),
        ("09.03.24, 11:00 vorm.", "09.03.24, 1:00 mittags", "09.03.24, 8:03 abends"),
        ("09/03/2024, 20:03", "09/03/2024, 20:15", "09/03/2024, 20:05"),
    ],
)
def test_a_notice_that_is_about_in_order_is_left_out(load, before, at, after):
    notice = "Your security code changed."
    text = f"{after} - {notice}\n{before} - Noor: {PAIR[0][1]}\n{at} - {notice}\n{after} - Wes: {PAIR[1][1]}\n"
    assert turns(load("chat.txt", f"{text}{after} - {notice}", **WHO)[0]) == PAIR
