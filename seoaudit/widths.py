"""How much room text takes in a search result, in any script."""

import unicodedata
from functools import lru_cache

# Arial's advance widths in thousandths of an em, measured on Liberation Sans, which has the same metrics.
# fmt: off
_ADVANCES = {
    191: "'", 222: "ijl‘’łі", 260: "|", 278: " !,./:;I[\\]ft·ıї", 333: "()-`r“”", 334: "{}", 350: "•", 355: '"',
    365: "г", 389: "*", 400: "°", 438: "к", 458: "зт", 469: "^", 500: "Jcksvxyzсух", 510: "эє", 521: "чь", 531: "в",
    542: "Гпя", 552: "н", 556: "#$0123456789?L_abdeghnopquаеор–«»Ł", 559: "ий", 573: "бц", 583: "Кдл", 584: "+<=>~",
    604: "З", 611: "FTZТßø", 625: "ъ", 635: "У", 656: "БЛЬ", 667: "&ABEKPSVXYАВЕРХЧ", 669: "ж", 677: "Д", 688: "м",
    719: "ИЙПЭы", 722: "CDHNRUwНСЯ", 737: "©®", 740: "Ц", 750: "ю", 760: "Ф", 778: "GOQОØ", 792: "Ъ", 802: "ш",
    823: "фщ", 833: "MmМ", 885: "Ы", 889: "%æ", 917: "Ш", 923: "Ж", 938: "Щ", 944: "Wœ", 1000: "—…™ÆŒ", 1010: "Ю",
    1015: "@",
}
# fmt: on
_MEASURED = {character: advance for advance, characters in _ADVANCES.items() for character in characters}
_JOINED_OR_NARROW = ("R", "AL")  # the bidirectional classes of Hebrew and Arabic


def _takes_room(character: str) -> bool:
    return unicodedata.category(character) not in ("Mn", "Me", "Cf")


def _is_wide(character: str) -> bool:
    return unicodedata.east_asian_width(character) in ("W", "F")


@lru_cache(maxsize=20_000)
def _advance(character: str) -> int:
    if not _takes_room(character):
        return 0
    if _is_wide(character):
        return 1000
    if measured := _MEASURED.get(character) or _MEASURED.get(unicodedata.normalize("NFD", character)[0]):
        return measured
    if unicodedata.bidirectional(character) in _JOINED_OR_NARROW:
        return 450
    return 690 if character.isupper() else 550


def pixels(text: str, font_size: int) -> int:
    return round(sum(map(_advance, text)) * font_size / 1000)


def characters(text: str) -> int:
    """Those that a reader would count: a mark above or below a letter is part of it."""
    return len(text) if text.isascii() else sum(map(bool, map(_advance, text)))


def latin_length(text: str) -> int:
    """About how many Latin letters would say as much. A Chinese, Japanese or Korean character stands for three."""
    return len(text) if text.isascii() else len(text) + 2 * sum(map(_is_wide, text))
