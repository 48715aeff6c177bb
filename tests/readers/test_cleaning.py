import pytest

from feedback_model.api.reading import convert
from feedback_model.readers.cleaning.reasoning import split_reasoning
from feedback_model.readers.given_text import from_messages
from feedback_model.readers.options import ReadOptions
from tests.readers.helpers import chat, read, texts, write

SAID = "That sounds draining."


def reply(text):
    return from_messages(chat("I can't sleep.", text)).messages[1].text


@pytest.mark.parametrize(
    "form",
    [
        "<think>Why? Hm.</think>\n{}",
        "<think> the user is low </think> {}",
        "<THINKING>Hm.</THINKING>{}",
        "<thought>Hm.</thought>{}",
        "<reasoning>\nHm.\n</reasoning>\n<answer>{}</answer>",
        "<think>\n\n</think>\n\n{}<|im_end|>",
        "They are tired.\n</think>\n\n{}",
        "<think>One.</think><think>Two.</think>{}",
        "{}\n<think>Was that right?</think>",
        "Thought for 5 seconds\n{}",
        "[THINK]Hm.[/THINK]{}",
        "◁think▷Hm.◁/think▷{}",
        "<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>{}<|return|>",
        "analysisThey are tired.assistantfinal{}",
        "<|begin_of_thought|>Hm.<|end_of_thought|><|begin_of_solution|>{}<|end_of_solution|>",
        '<details type="reasoning" done="true">\n<summary>Thought</summary>\n> Hm.\n</details>\n{}',
        "Thinking...\nHm.\n...done thinking.\n\n{}",
        '<tool_call>{{"name": "search"}}</tool_call>\n{}',
        "{} \ue200cite\ue202turn0search2\ue201",
        "\ue203{}\ue204 \ue200navlist\ue202More\ue202turn0news1\ue201\ue206",
        "{}【4:0†source】【11†L1-L4】",
        "{} citeturn0search1turn1view2",
        "{}&#8203;:contentReference[oaicite:0]{{index=0}}",
        "[cite_start]{} [cite: 1, 2]",
        "{}[1][3]",
        "{}[^1^]",
        "{} ([nhs.uk](https://example.org/sleep?utm_source=chatgpt.com))",
        "\x1b[32m{}\x1b[0m",
        "<p>{}</p>",
        "<p>{}",
        "{}<br>",
        "{}</p>",
        '<div dir="ltr"><span style="color: red">{}</span><o:p></o:p></div>\n<p>&nbsp;</p>',
        "<html><head><style>p {{ color: red }}</style></head><body><!-- draft -->{}</body></html>",
        "<B>{}</B><img src=smile.png>",
        "&lt;p&gt;{}&lt;/p&gt;",
        "{}&lt;br /&gt;",
        "{}&nbsp;",
        "{}</span>",
        '<div contenteditable><p style = "a">{}</p></div>',
        '<p><emoji id="sad" alt=""></emoji><at id="0">{}</at></p>',
        "<!--[if gte mso 9]><xml><w:a/></xml><![endif]--><p>{}</p>",
        "<analysis>Hm.</analysis>{}",
        "<plan>Hm.</plan><reflection>Hm.</reflection><output>{}</output>",
        "<details><summary>Thinking</summary>Hm.</details>{}",
        "<|start_header_id|>assistant<|end_header_id|>\n\n{}<|eot_id|><|endoftext|>",
        "{}</s>",
        "{} [1][2]",
        "{}[1, 2]",
        "{}<sup>[1]</sup>",
        "{} [[1]](https://example.org) [oai_citation:0‡NHS](https://example.org)",
        "[span_0](start_span){}[span_0](end_span)",
        "{}\ue200cite\ue202turn0sea",
        "```\nThis block is not supported on your current device yet.\n```\n\n{}",
    ],
)
def test_text_that_nobody_said_is_left_out(form):
    assert reply(form.format(SAID)) == SAID


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("You aren&#39;t &amp;amp; won&rsquo;t&nbsp;be", "You aren't & won’t be"),
        ("<p>Try:</p><ul><li>rest</li><li>a <em>walk</em></li></ul>", "Try:\nrest\na walk"),
        (
            "<p>I <3 you, <sigh>, and a < b. Type `<b>` or &lt;i&gt;.</p>",
            "I <3 you, <sigh>, and a < b. Type `<b>` or <i>.",
        ),
        ("See \ue200url\ue202the NHS\ue202turn0search1\ue201.", "See the NHS."),
        ("<think>They are tired, so", ""),
        ("<p>My <title> is Dr, and I live at <address> now.</p>", "My <title> is Dr, and I live at <address> now."),
        ("<p>I failed my <b>HTML</b> exam.</p>", "I failed my HTML exam."),
        ("I didn&#39;t pass HTML &amp; CSS.", "I didn't pass HTML & CSS."),
    ],
)
def test_what_is_shown_stays(text, expected):
    assert reply(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "I <3 you </3 and a < b > c, x<y.",
        "My homework is about the <b> tag.",
        "Is it <b> or <strong>?",
        "You put <b> and </b> around it.",
        "Use <p> for a paragraph, not <br>",
        "Write `<b>bold</b>` there.",
        "```\n<p>a &amp; b</p>\n```",
        "<hugs> Write to <ann@example.org> or <https://example.org>.",
        "Q&A at R&D; see ?a=1&copy=2",
        "Why does it print <think> and </think> at me?",
        "What does </think> mean?",
        "Thinking...\nI am not sure.",
        "Pick [1] or [2]. 【Note】 [sighs]",
        " padded <3 ",
        "In HTML, <b>bold</b> is what shouts, and &amp; is an ampersand.",
        "I wrote <b>hello</b> and lost a mark.",
        "How do I make text bold, is it <b>text</b>?",
        "It says list[0] is empty, and items[1] too.",
        "Great job </s>",
        "<reflection>You feel worn out.</reflection>",
    ],
)
def test_a_message_that_only_looks_like_markup_stays_whole(text):
    assert texts(from_messages(chat(text, text))) == [text, text]


def test_a_seeker_keeps_a_tag_that_is_never_closed():
    assert texts(from_messages(chat("<thought> I am useless", "<thought>Hm")))[0] == "<thought> I am useless"


def test_the_reasoning_is_given_apart():
    assert split_reasoning("<thought>Hm.</thought> Yes.") == ("Yes.", "Hm.")


def test_a_notice_counts_what_was_left_out(load, caplog):
    load("a.json", [{"messages": chat("a", f"<think>Hm.</think>{SAID}")}] * 2)
    assert "reasoning or control tokens, left out (--raw-text keeps them as they are): 2" in caplog.text


def test_alternatives_are_cleaned_too(tmp_path):
    talk = write(tmp_path, "a.csv", f"id,prompt,reply,gpt-4o\n1,Low.,Why?,<p>{SAID}</p>\n")
    replies = write(tmp_path, "b.csv", f"id,turn,text\n1,1,<think>Hm.</think>{SAID}\n")
    assert [other.text for other in read(talk, replies)[0].alternatives] == [SAID, SAID]


@pytest.mark.parametrize("raw_text", [False, True])
@pytest.mark.parametrize("suffix", [".csv", ".jsonl"])
def test_a_converted_table_reads_back_unchanged(tmp_path, raw_text, suffix):
    said = ["<p>Type &lt;b&gt;this&lt;/b&gt;</p>", "<think>Hm.</think>Yes", "Thanks"]
    source, first, second = write(tmp_path, "a.json", chat(*said)), tmp_path / f"b{suffix}", tmp_path / f"c{suffix}"
    convert(source, first, options=ReadOptions(raw_text=raw_text))
    convert(first, second)
    assert texts(read(first)[0]) == (said if raw_text else ["Type <b>this</b>", "Yes", "Thanks"])
    assert second.read_bytes() == first.read_bytes()


@pytest.mark.parametrize("raw_text", [False, True])
def test_converted_alternatives_read_back_unchanged(tmp_path, raw_text):
    said = "<p>Now type &lt;b&gt;this&lt;/b&gt;</p>"
    source = write(tmp_path, "a.csv", f"prompt,reply,gpt-4o\nLow.,Why?,{said}\n")
    convert(source, tmp_path / "b.csv", replies_out=tmp_path / "c.csv", options=ReadOptions(raw_text=raw_text))
    (alternative,) = read(tmp_path / "b.csv", tmp_path / "c.csv")[0].alternatives
    assert alternative.text == (said if raw_text else "Now type <b>this</b>")
