"""Language codes. Google's hreflang takes fewer of them than BCP 47 allows in a lang attribute."""

import re
from functools import lru_cache

DEFAULT = "x-default"
# Loading the ISO tables would slow a small crawl, so the codes of most sites are known without them.
COMMON = frozenset(
    "en en-us en-gb de de-de fr fr-fr es es-es it it-it nl nl-nl pt pt-br pl pl-pl ru ru-ru ja ja-jp zh zh-cn".split()  # noqa: SIM905
)
_HREFLANG = re.compile(r"([a-z]{2})(?:-([a-z]{4}))?(?:-([a-z]{2}))?")
_BCP_47 = re.compile(
    r"""([a-z]{2,3})(?:-[a-z]{3})?(?:-([a-z]{4}))?(?:-([a-z]{2})|-[0-9]{3})?
    (?:-[a-z0-9]{5,8}|-[0-9][a-z0-9]{3})*(?:-[a-z0-9](?:-[a-z0-9]{1,8})+)?""",
    re.X,
)
_PRIVATE_USE = re.compile(r"x(?:-[a-z0-9]{1,8})+")
# BCP 47 keeps these, though ISO has withdrawn them or never assigned them.
_OLD_LANGUAGES = {"iw": "he", "in": "id", "ji": "yi", "jw": "jv", "mo": "ro", "bh": "bho"}
_OTHER_REGIONS = ("eu", "ez", "un", "xk", "ac", "cp", "dg", "ea", "ic", "ta", "an", "cs", "su", "yu", "zz")
_SAME_LANGUAGE = _OLD_LANGUAGES | {"nb": "no", "nn": "no", "fil": "tl", "cmn": "zh", "yue": "zh", "ckb": "ku"}


def language_of(code: str) -> str:
    language = re.split("[-_]", code.lower())[0]
    return _SAME_LANGUAGE.get(language, language)


@lru_cache(maxsize=1000)
def hreflang_fault(code: str) -> str | None:
    if (code := code.lower()) in COMMON or code == DEFAULT:
        return None
    if not (parts := _HREFLANG.fullmatch(code)):
        return "not a two-letter language with an optional script and two-letter region, joined by hyphens"
    return _unassigned(*parts.groups())


@lru_cache(maxsize=1000)
def lang_fault(code: str) -> str | None:
    if (code := code.lower()) in COMMON or _PRIVATE_USE.fullmatch(code):
        return None
    if not (parts := _BCP_47.fullmatch(code)):
        return "not a language with an optional script and region, joined by hyphens"
    language, script, region = parts.groups()
    return _unassigned(language, script, None if region in _OTHER_REGIONS else region)


def _unassigned(language: str, script: str | None, region: str | None) -> str | None:
    import pycountry

    if len(language) == 2:
        known = language in _OLD_LANGUAGES or pycountry.languages.get(alpha_2=language)
    elif found := pycountry.languages.get(alpha_3=language):
        if short := getattr(found, "alpha_2", None):
            return f"'{language}' is written '{short}'"
        known = True
    else:
        known = "qaa" <= language <= "qtz" or pycountry.language_families.get(alpha_3=language)
    if not known:
        return f"'{language}' is no language"
    if script and not pycountry.scripts.get(alpha_4=script):
        return f"'{script}' is no script"
    if region and not pycountry.countries.get(alpha_2=region):
        return f"'{region}' is no country"
    return None
