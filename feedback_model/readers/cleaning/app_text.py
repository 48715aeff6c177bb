"""What an app writes into a transcript of its own accord: placeholders, notices and footers."""

import re

# WhatsApp on iOS starts its own words with this invisible mark, in every language.
_MARK = "\u200e"
_OMITTED = (
    r"\b(?:omit|omis|omess|weggela|ausgeschl|pominię|utelat|utelämn|udelad|ocult|revelado|absent)"
    "|файл|медиа|медіа|媒体|媒體|メディア|미디어|الوسائط|מדיה|मीडिया|πολυμέσ|phương tiện|สื่อ"
)
_EDITED = (
    r"\b(?:edit|bearbeitet|modifi|bewerkt|düzenlendi|redig|edytowan|muokatt|изменено|(?:от)?редактир)|编辑|編集|تعديل"
)
_WHOLE_MESSAGES = (
    rf"<[^<>\n]{{0,40}}(?:{_OMITTED})[^<>\n]{{0,40}}>",
    r"<(?:multi)?m[eéií]d(?:ia|ien|ya)[^<>\n]{0,40}>",
    r"<[^<>:\n]{1,20}: [^<>\n]{1,200}\.\w{2,5}>",  # <attached: 0001-PHOTO.jpg>
    r"(?:image|video|video note|audio|sticker|gif|document|contact card) omitted",
    r"this message was deleted(?: by admin.{0,60})?|you deleted this message",
    r"se eliminó este mensaje|eliminaste este mensaje|este mensaje fue eliminado",
    r"diese nachricht wurde gelöscht|du hast diese nachricht gelöscht",
    r"ce message a été supprimé|vous avez supprimé ce message",
    r"(?:es[st]a )?mensagem (?:foi )?(?:apagada|eliminada)|(?:você )?apagou es[st]a mensagem",
    r"questo messaggio è stato eliminato|hai eliminato questo messaggio",
    r"dit bericht is verwijderd|(?:je hebt|u hebt) dit bericht verwijderd",
    r"bu mesaj silindi|bu mesajı sildiniz|pesan ini (?:telah )?dihapus|данное сообщение удалено",
    r"missed (?:group )?(?:voice|video) call|llamada perdida",
    r"verpasster (?:sprach|video)anruf|appel (?:vocal|vidéo) manqué",
    r"waiting for this message(?:\. this may take a while)?|live location shared|null",
    r"messages and calls are end-to-end encrypted\. .{0,300}",
    r"[^\W\d]{3,20} ?: https://maps\.google\.com/\S*+",
    r"(?-i:POLL):\n(?s:.*)",
)
_PLACEHOLDER = re.compile(rf"(?:{'|'.join(_WHOLE_MESSAGES)})\.?", re.IGNORECASE)
# A caption may follow "IMG-20240309-WA0001.jpg (file attached)".
_ATTACHMENT = re.compile(r"\u200e?[^\n]{1,200}\.[a-z]\w{1,4} \([^\W\d]+ [^\W\d]+\)(?:\n|$)")
_ATTACHED = re.compile(rf"{_OMITTED}|attach|adjunt|anex|alleg|angehängt|bijgevoegd|joint|ekli|terlampir", re.I)
_LAST_WORDS = re.compile(
    rf"(?:\u200e[^\u200e\n]{{3,200}}|<[^<>\n]{{0,40}}(?:{_EDITED})[^<>\n]{{0,40}}>)\Z", re.IGNORECASE
)
_DOCUMENT = re.compile(r"[^\n]{1,200}\.[a-z]\w{1,4} •[^\n]{0,40}")


def without_placeholders(message: str) -> str:
    """What the sender typed in a WhatsApp message, which may be nothing.

    >>> without_placeholders("My boss shouted <This message was edited>"), without_placeholders("<Media omitted>")
    ('My boss shouted', '')
    """
    if (attachment := _ATTACHMENT.match(message)) and _ATTACHED.search(attachment[0].rpartition("(")[2]):
        message = message[attachment.end() :]
    if message.startswith(_MARK):
        return ""
    # A picture's caption may be edited too.
    for _ in range(2):
        own = _LAST_WORDS.search(message, len(message) - 210)
        if own and (own[0].startswith(("<", f"{_MARK}<")) or _ATTACHED.search(own[0])):
            message = message[: own.start()].rstrip(f" \n{_MARK}")
    first, _, caption = message.partition("\n")
    if _PLACEHOLDER.fullmatch(message) or _DOCUMENT.fullmatch(message):
        return ""
    return caption if first.startswith("<") and _PLACEHOLDER.fullmatch(first) else message


_IN_A_STORY = "i|he|she|we|they|you|it|who|my|our|and|but|then|so|mum|mom|dad|mother|father|everyone|nobody|just"
_SOMEBODY = rf"(?!(?:{_IN_A_STORY})\b)(?-i:[^\sa-z])[^.!?:]{{0,60}}"
_OWN_LINES = (
    r"(?:transcribed|transcri\w+ (?:generated|created|provided|powered)|subtitles|captions|captioned) "
    r"(?:by|with|using)\b.{1,150}",
    r"(?:generated|powered|created|exported) (?:by|with|using) \S*(?:\.ai|\.com|\.io)\b.{0,80}",
    r"this (?:editable )?transcript was (?:computer |automatically |auto-)?(?:generated|created|exported)\b.{0,200}",
    r"end of (?:the )?(?:transcript|transcription|recording|audio|interview|session|chat|call)(?: \S+)?",
    r"transcript ends",
    r"(?:meeting|transcription|recording|chat|session|call) (?:has )?(?:ended|started|stopped)"
    r"(?: (?:after|at) \d.{1,30})?",
    rf"{_SOMEBODY} (?:(?:started|stopped|paused|resumed) (?:transcription|recording|the recording)"
    r"|(?:joined|left) the (?:meeting|chat|conversation|call))",
    rf"{_SOMEBODY} (?:die transkription \w+|la (?:transcription|transcripción|trascrizione)|a transcrição)",
    r"(?:chatgpt|claude|gemini) (?:is ai and )?can make mistakes\b.{0,100}|ai-generated content may be incorrect",
    r"page \d+ of \d+",
)
_OWN_LINE = re.compile(rf"[\W_]{{0,10}}+(?:{'|'.join(_OWN_LINES)})[\W_]{{0,10}}", re.IGNORECASE)


def is_app_line(line: str) -> bool:
    """Whether a line without a speaker is a transcription service's footer, or a meeting's notice.

    >>> is_app_line("Transcribed by https://otter.ai"), is_app_line("Then she left the meeting.")
    (True, False)
    """
    return len(line) < 300 and bool(_OWN_LINE.fullmatch(line))
