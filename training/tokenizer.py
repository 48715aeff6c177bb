"""The pretrained tokenizer, with rules that make spelling habits and a pronoun's gender invisible to the network.

The rules are saved in ``tokenizer.json``, so the encoder's checksum covers them.
"""

from tokenizers import Regex, Tokenizer, normalizers, processors

MAX_TOKENS = 96

# The pretrained vocabulary breaks these into meaningless pieces.
_SPELLED_OUT = {
    **{"u": "you", "ur": "your", "rn": "right now", "idk": "i do not know", "tbh": "honestly", "ngl": "honestly"},
    **{"wanna": "want to", "gonna": "going to", "bc": "because", "cuz": "because", "ppl": "people", "pls": "please"},
    **{"abt": "about", "gf": "girlfriend", "bf": "boyfriend", "kys": "kill yourself", "unalive": "die"},
    **{"sewerslide": "suicide", "my self": "myself", "your self": "yourself"},
}
# Applied in order, to lower-case text without accents. "well", "ill", "were" and "id" are words, so they stay.
_RULES = (
    (r"https?://\S+", " website "),
    (r"\s*[’‘`´']\s*(?=(s|t|m|d|re|ve|ll)\b)", "'"),
    (r"\b(can'?t|cannot)\b", "can not"),
    (r"\bwon'?t\b", "will not"),
    (r"\bain'?t\b", "is not"),
    (r"(?<=\bdo|\bdoes|\bdid|\bis|\bare|\bwas|\bwere|\bhas|\bhave|\bhad|ould|\bmust|\bneed)n'?t\b", " not"),
    (r"\bi'?m\b", "i am"),
    (r"(?<=\byou|\bthey)re\b|'re\b", " are"),
    (r"(?<=\bi|\byou|\bwe|\bthey|ould)'?ve\b", " have"),
    (r"(?<=\byou|\bthey|\bit|\bthat)ll\b|'ll\b", " will"),
    (r"(?<=\byou|\bthey)d\b|'d\b", " would"),
    (r"(?<=\bit|\bthat|\bwhat|\bthere|\bhere|\bhe|\bshe|\bwho|\bhow)'?s\b", " is"),
    (r"\blet'?s\b", "let us"),
    (r"'", ""),
    (r"(?<!\d )\bkms\b", "kill myself"),
    (r"\bunaliv(e|ing)(?= (my|your) ?self)", "kill"),
    *((rf"\b{short}\b", full) for short, full in _SPELLED_OUT.items()),
    (r"\bs?he\b", "they"),
    (r"\b(him|his|hers?)\b", "them"),
    (r"\b(him|her)self\b", "themselves"),
    (r"&", " and "),
    (r"\?+", "?"),
    (r"[^\p{L}\p{N}?]+", " "),
)


def build_tokenizer(base: str) -> Tokenizer:
    tokenizer = Tokenizer.from_pretrained(base)
    rules = [normalizers.Replace(Regex(pattern), replacement) for pattern, replacement in _RULES]
    tokenizer.normalizer = normalizers.Sequence(
        [normalizers.NFKC(), normalizers.BertNormalizer(lowercase=True, strip_accents=True), *rules]
    )
    # The closing marker would be a twelfth of an ordinary sentence's cost, and the network does as well without.
    tokenizer.post_processor = processors.TemplateProcessing(
        single="[CLS] $A", special_tokens=[("[CLS]", tokenizer.token_to_id("[CLS]"))]
    )
    tokenizer.no_padding()
    tokenizer.enable_truncation(MAX_TOKENS)
    return tokenizer
