"""The options of a crawl, declared once for `-a`, the command line, the config file and the docs."""

import ipaddress
import json
import os
import re
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from zoneinfo import available_timezones

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from seoaudit import __version__, urls
from seoaudit.build import root_of
from seoaudit.errors import UsageError

RESOURCES = ("images", "documents", "css", "js", "fonts", "media")
TABLES = ("pages", "issues", "links", "resources", "images", "content")
EXPORTS = ("report", *TABLES, "xlsx", "jsonl", "sitemap", "junit", "sarif", "markdown")
BLOCKABLE = ("images", "media", "fonts", "analytics")
CREDENTIALS = ("auth", "headers", "cookies", "browser_state")
SEEDS = ("start", "urls", "listed", "sitemap", "redirect_map")  # what a crawl begins from
_STRIPPED = (*urls.TRACKING_KEYS, *urls.SESSION_KEYS)
# What a resume may change: limits, pace, workers, credentials and `exclude`.
ADJUSTABLE = (
    "max_pages",
    "max_depth",
    "max_query_variants",
    "concurrency",
    "delay",
    "timeout",
    "exclude",
    "workers",
    "scrapyd",
    "scrapyd_project",
    *CREDENTIALS,
)
_CHROME = "AppleWebKit/537.36 (KHTML, like Gecko) Chrome/150.0.0.0"
_GOOGLE = "compatible; Googlebot/2.1; +http://www.google.com/bot.html"
# A preset's header, and its token in robots.txt.
AGENTS = {
    "googlebot": (f"Mozilla/5.0 ({_GOOGLE})", "googlebot"),
    "googlebot-mobile": (
        f"Mozilla/5.0 (Linux; Android 6.0.1; Nexus 5X Build/MMB29P) {_CHROME} Mobile Safari/537.36 ({_GOOGLE})",
        "googlebot",
    ),
    "bingbot": ("Mozilla/5.0 (compatible; bingbot/2.0; +http://www.bing.com/bingbot.htm)", "bingbot"),
    "browser": (f"Mozilla/5.0 (Windows NT 10.0; Win64; x64) {_CHROME} Safari/537.36", "seoaudit"),
}


def unknown(what: str, name: str, known: Iterable[str]) -> str:
    """The message for a misspelt name."""
    nearest = get_close_matches(name.lower(), list(known), n=1, cutoff=0.5)
    return f"unknown {what} '{name}'" + (f"; did you mean '{nearest[0]}'?" if nearest else "")


def _url(text: str) -> str:
    if not (url := urls.typed_url(text)):
        shown = re.sub(r"^(\w+://)?.*@", r"\1...@", text)  # without a password
        raise ValueError(f"'{shown}' is not an http or https address")
    if len(url) > urls.MAX_LENGTH:
        raise ValueError(f"the address is over {urls.MAX_LENGTH} characters long")
    return url


def _several(value: Any) -> Any:
    """One value, or a JSON list of them."""
    if not isinstance(value, str):
        return value
    if not value.lstrip().startswith("["):
        return [value] if value else []
    try:
        return json.loads(value)
    except ValueError as error:
        raise ValueError(f'write a list as JSON, like ["a", "b"], with backslashes doubled ({error})') from None


def _names(value: Any) -> Any:
    if not isinstance(value, str) or value.lstrip().startswith("["):
        return _several(value)
    return [] if value.lower() == "none" else [name.strip() for name in value.split(",") if name.strip()]


def _among(choices: tuple[str, ...]) -> AfterValidator:
    def check(names: list[str]) -> list[str]:
        chosen = {name.lower() for name in names} - {"none"}
        if strangers := chosen - {*choices, "all"}:
            raise ValueError(f"{unknown('value', min(strangers), choices)} (choose from {', '.join(choices)})")
        return [name for name in choices if name in chosen or "all" in chosen]

    return AfterValidator(check)


def _patterns(patterns: list[str]) -> list[str]:
    for count, text in enumerate(patterns, 1):
        if not text.startswith(("/", "*", "re:")):
            raise ValueError(f"'{text}' can match nothing: patterns are for the path, so begin with /, * or re:")
        try:
            urls.pattern([text] if count < len(patterns) else patterns)  # at last together, as they are used
        except (re.error, OverflowError) as error:
            raise ValueError(f"'{text}' is no regular expression: {error}") from None
    return patterns


def _pin(text: str) -> str:
    host, _, address = text.partition(":")
    try:
        return f"{urls.hostname(_url(host))}:{ipaddress.ip_address(address.strip('[]'))}"
    except ValueError:
        raise ValueError(f"'{text}' is not host:IP") from None


def _file(name: str) -> str:
    """Absolute, so that a resume from another folder finds it."""
    if not name.strip():
        raise ValueError("names no file")
    return str(Path(os.path.expanduser(name)).absolute())  # noqa: PTH111 - Path raises on an unknown ~user


def _one_line(text: str) -> str:
    if not text.strip() or not text.isprintable():
        raise ValueError("must be one line of text")
    return text


def _locale(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z]{2,3}(?:[-_][A-Za-z0-9]{2,8})*", text):
        raise ValueError(f"'{text}' is no language tag such as de-AT")
    return text.replace("_", "-")


def known_zone(text: str) -> str:
    if text != "UTC" and text not in (zones := available_timezones()):
        raise ValueError(unknown("time zone", text, zones))
    return text


def scrapyd_address(text: str) -> str:
    if not text.startswith("env:") and (urls.login_in(text) or not urls.web_url(text)):
        raise ValueError("Scrapyd's address is an http or https one, or env:NAME for one with a password")
    return text


def _plus(value: Any) -> Any:
    """In a form that is posted to Scrapyd, a plus arrives as a space."""
    return value.replace(" ", "+") if isinstance(value, str) else value


def _colour(text: str) -> str:
    if not re.fullmatch(r"#?(?:[0-9a-fA-F]{3}){1,2}", text):
        raise ValueError(f"'{text}' is no colour such as #0b7285")
    return "#" + text.removeprefix("#")


def _selector(text: str) -> str:
    from selectolax.lexbor import LexborHTMLParser, SelectolaxError

    try:
        LexborHTMLParser("").css(text)
    except SelectolaxError:
        raise ValueError(f"'{text}' is no CSS selector") from None
    return text


Lower = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)
NoneWord = BeforeValidator(lambda value: None if str(value).lower() in ("", "none") else value)
Url = Annotated[str, AfterValidator(_url)]
File = Annotated[str, AfterValidator(_file)]
Line = Annotated[str, AfterValidator(_one_line)]
Selector = Annotated[str, AfterValidator(_selector)]
Patterns = Annotated[list[str], BeforeValidator(_several), AfterValidator(_patterns)]
Names = Annotated[list[str], BeforeValidator(_names)]


class Options(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True)

    start: Url | None = Field(None, description="Start URL; a bare host gets https://")
    urls: File | None = Field(None, description="A text, CSV or xlsx list of URLs")
    listed: Annotated[list[Url], BeforeValidator(_several)] = Field(
        [], description="URLs as a JSON list, instead of a file"
    )
    redirect_map: File | None = Field(
        None, description="A CSV or xlsx file of old URLs and the URLs that they should lead to"
    )
    sitemap: Annotated[list[Url], BeforeValidator(_several)] = Field(
        [], description="Address of a sitemap or an RSS or Atom feed; several as a JSON list"
    )
    scope: Annotated[Literal["page", "folder", "host", "subdomains"], Lower] = Field(
        "host", description="What is crawled; `urls` without `start` implies page"
    )
    max_pages: int = Field(50_000, ge=0, description="Page URLs to request at most; 0 for no limit")
    max_depth: Annotated[Annotated[int, Field(ge=0)] | None, NoneWord] = Field(
        None, description="Clicks from the start at most"
    )
    include: Patterns = Field(
        [], description="Crawl only paths that match: a glob, or re: and an expression; several as a JSON list"
    )
    exclude: Patterns = Field([], description="Never request paths that match; wins over `include`")
    skip_actions: bool = Field(True, description="Record links that act (log out, add to cart) without requesting them")
    strip_params: Names = Field(list(_STRIPPED), description="Parameters removed before queueing, as globs; or none")
    max_query_variants: int = Field(
        200, ge=0, description="Duplicates after which a path's further query strings are skipped; 0 for no limit"
    )
    robots: bool = Field(True, description="Obey Disallow and Crawl-delay")
    robots_file: File | None = Field(None, description="A file to use instead of the site's robots.txt")
    concurrency: int = Field(5, ge=1, le=1000, description="Requests in flight per host")
    delay: float = Field(0, ge=0, le=300, description="Seconds between requests to one host")
    timeout: float = Field(20, gt=0, le=3600, description="Seconds for a whole response")
    workers: int = Field(1, ge=1, le=64, description="Processes that share the run")
    scrapyd: Annotated[list[Annotated[str, AfterValidator(scrapyd_address)]], BeforeValidator(_several)] = Field(
        [], description="Scrapyd nodes to put the workers on; env:NAME for an address with a password"
    )
    scrapyd_project: Line = Field("seoaudit", description="The project that is deployed on those nodes")
    user_agent: Line = Field(f"seoaudit/{__version__}", description=f"Any text, or {', '.join(AGENTS)}")
    follow_nofollow: bool = Field(False, description="Follow nofollow links")
    external: bool = Field(True, description="Check outside links")
    resources: Annotated[Names, _among(RESOURCES)] = Field(
        ["images", "documents", "css", "js"], description=f"Resources to check: {', '.join(RESOURCES)}; all or none"
    )
    auth: str | None = Field(None, description="Basic authentication as user:password")
    headers: str | None = Field(None, description="Extra headers as `Name: value` lines or a JSON object")
    cookies: str | None = Field(None, description="Cookies as `a=1; b=2`, JSON or a cookies.txt")
    browser_state: str | None = Field(None, description="File of a login saved by Playwright")
    allow_private: bool = Field(False, description="Let a crawl of a public site reach private addresses")
    resolve: Annotated[list[Annotated[str, AfterValidator(_pin)]], BeforeValidator(_names)] = Field(
        [], description="host:IP, to use instead of DNS"
    )
    insecure: bool = Field(False, description="Go on past a bad certificate")
    staging_for: Url | None = Field(None, description="The live address of the staging site that is crawled")
    render: Annotated[Literal["html", "auto", "rendered"], Lower] = Field(
        "auto", description="Which pages a browser renders: none (html), those that need it (auto) or all (rendered)"
    )
    viewport: Annotated[Literal["desktop", "mobile"], Lower] = Field(
        "desktop", description="desktop (1366 by 900) or mobile (360 by 800)"
    )
    scroll: bool = Field(False, description="Scroll down each rendered page before it is read")
    wait_for: Selector | None = Field(None, description="CSS selector that a rendered page is given time to show")
    locale: Annotated[str, AfterValidator(_locale)] = Field("en-US", description="The browser's language")
    timezone: Annotated[str, AfterValidator(known_zone)] = Field("UTC", description="The browser's time zone")
    block: Annotated[Names, _among(BLOCKABLE)] = Field(
        list(BLOCKABLE), description=f"What the browser does not load: {', '.join(BLOCKABLE)}; all or none"
    )
    content_selector: Selector | None = Field(None, description="CSS selector of the content area")
    keep_html: bool = Field(False, description="Store each page's source, and its rendered HTML")
    audit: bool = Field(True, description="Run the rules")
    mode: Annotated[Literal["full", "delta", "validate"], Lower] = Field(
        "full",
        description="full; delta, which parses only what changed; or validate, which fetches only the given URLs",
    )
    discovery: Annotated[Literal["fresh", "known", "known+new"], BeforeValidator(_plus), Lower] = Field(
        "fresh",
        description="fresh; known, for the baseline's pages only; or known+new, for those and what they lead to",
    )
    baseline: Annotated[str | None, Lower] = Field(
        None, description="The run to compare with, or none; by default the project's latest like run"
    )
    saved: str | None = Field(None, description="Take the options of this project, as `seoaudit schedule` saved them")
    project_name: Annotated[Line, Field(max_length=190)] | None = Field(
        None, description="Groups runs; by default the start's host and port"
    )
    webhook: Annotated[str, AfterValidator(lambda text: text if text.startswith("env:") else _url(text))] | None = (
        Field(None, description="Address, or env:NAME, that gets the summary when the run ends")
    )
    config: File | None = Field(None, description="TOML file of options, thresholds and rule switches")
    out: File | None = Field(None, description="Folder for exports; by default audits/PROJECT/RUN/")
    export: Annotated[Names, _among(EXPORTS)] = Field(
        ["report", "pages", "issues"], description=f"Files to write: {', '.join(EXPORTS)}; all or none"
    )
    report_title: Annotated[Line, Field(max_length=200)] | None = Field(None, description="The report's heading")
    report_logo: File | None = Field(None, description="An image of up to 1 MB, for the report's heading")
    report_color: Annotated[str, AfterValidator(_colour)] | None = Field(
        None, description="The report's accent colour, such as #0b7285"
    )
    fail_on: Annotated[Literal["error", "warning"] | None, NoneWord, Lower] = Field(
        None, description="Exit with 3 on an error, or on a warning too, that is not accepted"
    )
    min_score: int | None = Field(None, ge=0, le=100, description="Exit with 3 if the score is lower")
    accepted: File | None = Field(None, description="The findings that `fail_on` lets pass, from `seoaudit accept`")
    site_url: Url | None = Field(None, description="Audit the folder given as the start, as if it were served here")
    build: File | None = Field(None, description="The folder for `site_url`, where `start` is a page of it")

    @model_validator(mode="before")
    @classmethod
    def _implied(cls, given: dict[str, Any]) -> dict[str, Any]:
        start = str(given.get("start") or "")
        if given.get("site_url") and start and "://" not in start:
            given = given | {"build": start, "start": None}
        elif re.match(r"[./~]|[^.:]*$", start) and os.path.isdir(start):  # noqa: PTH112 - never raises
            raise ValueError(f"'{start}' is a folder: add site_url, the address that it will be served at")
        if given.get("site_url") and not given.get("start"):
            given = given | {"start": str(given["site_url"]).removesuffix("/") + "/"}
        if str(given.get("mode")).lower() == "validate":
            given = {"scope": "page", "external": False, "resources": []} | given
        if not given.get("start") and any(given.get(name) for name in ("urls", "listed", "redirect_map")):
            given = {"scope": "page"} | given
        if login := urls.login_in(str(given.get("start") or "")):
            given = {"auth": login} | given
        return given

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        if not (self.start or self.has_list or self.sitemap):
            raise ValueError("nothing to crawl: give start, urls or sitemap, as in start=https://example.com")
        if bool(self.build) != bool(self.site_url):
            raise ValueError("site_url goes with a folder, as in: seoaudit crawl ./dist --site-url https://example.com")
        if self.site_url and "?" in self.site_url:
            raise ValueError("site_url is the address of a folder, so it has no query")
        if self.site_url and not str(self.start).startswith(root_of(self.site_url)):
            raise ValueError(f"start is not in the build, which is at {self.site_url}")
        if self.scope == "folder" and not self.start:
            raise ValueError("scope=folder needs start, which names the folder")
        return self

    @classmethod
    def parse(cls, given: Mapping[str, Any]) -> Self:
        for name in given.keys() - cls.model_fields.keys():
            raise UsageError(unknown("option", name, cls.model_fields))
        try:
            return cls.model_validate(dict(given))
        except ValidationError as error:
            raise UsageError(explain(error)) from None

    @classmethod
    def shown_default(cls, name: str) -> str:
        default = cls.model_fields[name].default
        if isinstance(default, bool):
            return "on" if default else "off"
        return ",".join(default) if isinstance(default, list) else "" if default is None else str(default)

    @property
    def has_list(self) -> bool:
        return bool(self.urls or self.listed or self.redirect_map)

    @property
    def shared(self) -> bool:
        return self.workers > 1 or bool(self.scrapyd)

    @property
    def pins(self) -> dict[str, str]:
        """The addresses of `resolve`, by host."""
        return {host: address for host, _, address in (pin.partition(":") for pin in self.resolve)}

    @property
    def gated(self) -> bool:
        return self.fail_on is not None or self.min_score is not None

    @property
    def agent(self) -> tuple[str, str]:
        """The User-Agent header, and the token that robots.txt is matched on."""
        return AGENTS.get(self.user_agent.lower()) or (
            self.user_agent,
            re.split(r"[/\s(;]", self.user_agent.strip())[0],
        )


def explain(error: ValidationError) -> str:
    """Names each bad value's place and fault. The value itself is left out, since it may be a password."""
    faults = (
        (".".join(part for part in fault["loc"] if isinstance(part, str)), fault["msg"].removeprefix("Value error, "))
        for fault in error.errors()
    )
    return "; ".join(f"{place}: {message}" if place else message for place, message in faults)
