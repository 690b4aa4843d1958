"""Measuring and hashing text, the same in every script and on every database."""

import re
import unicodedata

from xxhash import xxh3_64_intdigest

# Scripts without spaces between words, with the letters that a word has on average.
_UNSPACED = (
    (re.compile(r"[\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003134f]+"), 1.5),  # Han
    (re.compile(r"[\u3040-\u30ff\uff66-\uff9f]+"), 2.5),  # kana
    (re.compile(r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]+"), 4.5),  # Thai, Lao, Myanmar, Khmer
)
_UNSPACED_UTF8 = re.compile(rb"\xe0[\xb8-\xbb]|\xe1[\x80-\x82\x9e\x9f]|[\xe3-\xe9]|\xf0[\xa0-\xb1]")
_ASCII = bytes(range(128))
_PLAIN = bytes(range(32, 128)) + b"\t\n\r"
_OTHER_SPACE = re.compile(r"\s")


def digest(text: str | bytes) -> int:
    """A hash that fits a signed 64-bit column."""
    return xxh3_64_intdigest(text.encode(errors="replace") if isinstance(text, str) else text) - 2**63


def storable_text(value: object) -> str:
    """Without the lone surrogates that JSON escapes and teams' code can make, and that no database takes."""
    return str(value).encode(errors="replace").decode()


def squeeze(text: str) -> str:
    if len(text) > 2000:  # bytes split twice as fast, but know only ASCII's white space
        data = text.replace("\xa0", " ").encode(errors="replace")
        if not _OTHER_SPACE.search(data.translate(None, _PLAIN).decode()):
            return b" ".join(data.split()).decode()
    return " ".join(text.split())


def fold(text: str) -> str:
    """Text without differences of Unicode form or letter case."""
    return unicodedata.normalize("NFKC", text).casefold()


def has_unspaced_script(text: str) -> bool:
    # Dropping the ASCII bytes first makes this quick on long pages with a few accents or dashes.
    return not text.isascii() and bool(_UNSPACED_UTF8.search(text.encode(errors="replace").translate(None, _ASCII)))


def count_words(squeezed: str) -> int:
    """Words in text that went through `squeeze`."""
    if not has_unspaced_script(squeezed):
        return squeezed.count(" ") + 1 if squeezed else 0
    words = 0.0
    for script, letters in _UNSPACED:
        rest, runs = script.subn(" ", squeezed)
        words += (len(squeezed) - len(rest) + runs) / letters
        squeezed = rest
    return round(words) + sum(any(map(str.isalnum, word)) for word in squeezed.split())
