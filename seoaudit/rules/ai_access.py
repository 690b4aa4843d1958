"""Whether AI assistants can find and cite the site."""

import re
from collections.abc import Iterator

from seoaudit import urls
from seoaudit.model import Hit, Role, Severity, Visit
from seoaudit.probes import MISSING_PATH
from seoaudit.rules.registry import site_rule
from seoaudit.rules.robots.hosts import RobotsFile, judged, looks_like_html
from seoaudit.rules.tables import RunTables, gone
from seoaudit.scope import Scope
from seoaudit.store.blobs import unpack
from seoaudit.store.bulk import chunks
from seoaudit.store.schema import Query, facts
from seoaudit.store.views import same_run
from seoaudit.text import digest

# Barring a crawler that only gathers training data costs no citations, so those are not here.
_ANSWERING = (
    *("OAI-SearchBot", "ChatGPT-User", "Claude-SearchBot", "Claude-User", "PerplexityBot", "Applebot"),
    *("meta-webindexer", "Amzn-SearchBot", "Amzn-User", "DuckAssistBot", "MistralAI-User"),
)
_SUCCESSORS = {"anthropic-ai": "ClaudeBot", "claude-web": "ClaudeBot"}
_HEADING = re.compile(r"^ {0,3}#[ \t]+\S|\S[ \t]*\r?\n=+\s*$", re.M)
_LINK = re.compile(r"\]\(([^\s()]+)(?:\s[^()]*)?\)")


def barred_agents(file: RobotsFile) -> Iterator[Hit]:
    barred = {agent: rule for agent in _ANSWERING if (rule := file.root_rule(agent))}
    if "applebot" not in file.robots.groups and "googlebot" in file.robots.groups:
        barred.pop("Applebot", None)  # it then follows Googlebot's rules
    if barred and not file.root_rule():
        yield Hit(file.url, agents=list(barred), rule=next(iter(barred.values())))


def retired_tokens(file: RobotsFile) -> Iterator[Hit]:
    groups = file.robots.groups
    if old := [name for name, new in _SUCCESSORS.items() if name in groups and new.lower() not in groups]:
        yield Hit(file.url, names=old, successor=_SUCCESSORS[old[0]])


@site_rule("ai-search-bot-blocked", Severity.NOTICE, sitewide=True)
def ai_search_bot_blocked(run: RunTables) -> Iterator[Hit]:
    """The robots.txt file bars an AI search agent.

    Why: its assistant cannot cite the site; these agents are not the ones that gather training data.
    Fix: nothing, if that is meant; otherwise allow them.
    """
    return judged(run, barred_agents)


@site_rule("ai-token-retired", Severity.NOTICE, sitewide=True)
def ai_token_retired(run: RunTables) -> Iterator[Hit]:
    """The robots.txt file names a withdrawn AI crawler but not its successor.

    Why: the rules no longer bind anyone.
    Fix: add the current name to the group.
    """
    return judged(run, retired_tokens)


@site_rule("llms-txt-invalid", Severity.NOTICE, sitewide=True)
def llms_txt_invalid(run: RunTables) -> Iterator[Hit]:
    """The llms.txt file is not usable.

    Why: tools that read it expect Markdown with a title and working links.
    Fix: begin it with a # heading, keep its links current, and serve it as text.
    """
    if not run.site.home:
        return
    url = urls.origin(run.site.home) + "/llms.txt"
    found = _body(run, url)
    if found is None:
        return
    text = found.decode("utf-8-sig", "replace")
    is_html = looks_like_html(found)
    if is_html or not _HEADING.search(text):
        # Where a made-up path answers too, this is the site's catch-all and no file.
        if _is_gone(run, urls.origin(url) + MISSING_PATH):
            yield Hit(url, found="an HTML page" if is_html else "no heading")
    elif dead := _dead_links(run, text, url):
        yield Hit(url, dead_links=len(dead), such_as=dead[:5])


def _probe(run: RunTables, url: str) -> Query:
    return run.urls().where(run.source.c.hash == digest(Visit(url, role=Role.PROBE).key))


def _body(run: RunTables, url: str) -> bytes | None:
    query = _probe(run, url).add_columns(facts.c.body).join(facts, same_run(facts, run.source.c.id, "url_id"))
    rows = list(run.rows(query.where(run.source.c.status == 200, facts.c.body.is_not(None))))
    return unpack(rows[0].body, bytes) if rows else None


def _is_gone(run: RunTables, url: str) -> bool:
    return bool(list(run.rows(_probe(run, url).where(gone(run.source)))))


def _dead_links(run: RunTables, text: str, url: str) -> list[str]:
    """Those that the crawl met anyway."""
    scope, source = Scope(run.options, run.site), run.source.c
    hashes = {digest(scope.staged(link)) for href in _LINK.findall(text) if (link := urls.web_url(href, url))}
    query = run.urls(source.url).where(gone(run.source))
    return sorted(row.url for some in chunks(hashes) for row in run.rows(query.where(source.hash.in_(some))))
