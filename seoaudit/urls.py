"""URLs as a browser reads them. All but `resolve`, `web_url` and `typed_url` take a URL that came from those."""

import re
from collections.abc import Iterable
from fnmatch import translate
from urllib.parse import quote, unquote, unquote_plus

import can_ada

MAX_LENGTH = 8192
SESSION_KEYS = ("phpsessid", "jsessionid", "aspsessionid*", "sessionid", "cfid", "cftoken", "oscsid", "zenid")
TRACKING_KEYS = (
    *("utm_*", "gclid", "gclsrc", "gad_source", "dclid", "gbraid", "wbraid", "srsltid", "_ga", "_gl", "fbclid"),
    *("igshid", "msclkid", "yclid", "ttclid", "twclid", "mc_cid", "mc_eid", "_hsenc", "_hsmi", "mkt_tok"),
)
PAGINATION_KEYS = frozenset({"page", "p", "pg", "paged", "pagenum", "page_no", "pageno", "offset", "start", "seite"})
_LITERAL = bytes(range(33, 127)).translate(None, b'"<>')  # what a URL holds unescaped
_NO_HOST = re.compile(r"\.|/(?!/)|https?;?//", re.I)
_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(?:[/?#]|$))", re.I)


def resolve(href: str, base: str | None = None) -> str | None:
    """The absolute URL, of any scheme, without its fragment. None if it cannot be parsed."""
    try:
        url = can_ada.parse(base) + href if base else can_ada.parse(href)
    except (ValueError, TypeError):  # TypeError: a lone surrogate
        return None
    return url.href.partition("#")[0]


def web_url(href: str, base: str | None = None) -> str | None:
    """The http or https URL that a request for `href` goes to."""
    url = resolve(href, base)
    if url is None or not url.startswith(("http://", "https://")):
        return None
    scheme, _, authority, rest = url.split("/", 3)
    if "@" in authority:
        url = f"{scheme}//{authority.rpartition('@')[2]}/{rest}"
    # An empty query is not sent, so it is no other page.
    return url[:-1] if url.find("?") == len(url) - 1 else url


def login_in(text: str) -> str | None:
    """The user:password that a typed URL holds."""
    url = resolve(with_scheme(text)) or ""
    login = authority(url).rpartition("@")[0] if url.startswith(("http://", "https://")) else ""
    return unquote(login if ":" in login else f"{login}:") if login else None


def with_scheme(text: str) -> str:
    text = text.strip()
    return text if _SCHEME.match(text) else "https://" + text.removeprefix("//")


def typed_url(text: str) -> str | None:
    """A URL as a person writes it, where a bare host means https."""
    return None if _NO_HOST.match(text.strip()) else web_url(with_scheme(text))


def authority(url: str) -> str:
    """The host, with the port unless it is the default."""
    return url.split("/", 3)[2]


def origin(url: str) -> str:
    return url[: url.index("/", 8)]


def hostname(url: str) -> str:
    """The host, without the brackets of an IPv6 address."""
    host = authority(url)
    return host[1 : host.index("]")] if host.startswith("[") else host.partition(":")[0]


def site_of(url: str) -> str:
    """What the URLs of one site share: `www.` and the scheme do not count, the port does."""
    return authority(url).removeprefix("www.")


def path_and_query(url: str) -> str:
    return url[url.index("/", 8) :]


def path(url: str) -> str:
    return path_and_query(url).partition("?")[0]


def shape(url: str) -> str:
    """The pattern that a URL shares with others of its section, such as /blog/*/* or /item?id=*."""
    *folders, name = path(url).removesuffix("/").split("/")
    if keys := sorted(set(query_keys(url))):
        return f"{path(url)}?{'&'.join(f'{key}=*' for key in keys)}"[:200]
    kept = ["*" if level > 2 or any(map(str.isdigit, part)) else part for level, part in enumerate(folders)]
    return "/".join([*kept, "*"])[:200] if name else "/"


def query_keys(url: str) -> list[str]:
    return [unquote_plus(pair.partition("=")[0]) for pair in url.partition("?")[2].split("&") if pair]


def key_pattern(keys: Iterable[str]) -> re.Pattern[str]:
    """Matches parameter names, given as globs, in any letter case."""
    return re.compile("|".join(map(translate, keys)) or "(?!)", re.I)


def strip_parameters(url: str, keys: re.Pattern[str]) -> str:
    """Remove query parameters, and path parameters such as `;jsessionid=1`, leaving the rest as it is spelt."""
    address, _, query = url.partition("?")
    if ";" in address:
        root = origin(url)
        address = root + re.sub(r";([^;/=]+)=[^;/]*", lambda m: "" if keys.match(m[1]) else m[0], address[len(root) :])
    kept = "&".join(pair for pair in query.split("&") if not keys.match(pair.partition("=")[0]))
    return f"{address}?{kept}" if kept else address


def pattern(patterns: Iterable[str]) -> re.Pattern[str]:
    """Searches a path and query for globs, in which only `*` is special, or for `re:` expressions."""

    def expression(text: str) -> str:
        if text.startswith("re:"):
            # Flags for a whole expression have to become local ones, since several are joined.
            flags = re.match(r"\(\?([aimsx]+)\)", text[3:])
            return f"(?{flags[1]}:{text[3 + flags.end() :]})" if flags else f"(?:{text[3:]})"
        text = quote(text, safe=_LITERAL, errors="replace")
        return "^" + translate(re.sub(r"[?\[]", r"[\g<0>]", text))

    return re.compile("|".join(map(expression, patterns)) or "(?!)")
