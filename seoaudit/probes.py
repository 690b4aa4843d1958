"""The few extra requests that show how a site behaves where it has no links."""

from seoaudit import addresses, urls
from seoaudit.model import Kind, Page, Role, Visit, Want
from seoaudit.scope import Scope

MISSING_PATH = "/seoaudit-probe-for-a-missing-page"


def probes(home: Page, scope: Scope) -> list[Visit]:
    if scope.options.scope == "page":
        return []
    declares_icon = home.document is not None and any(link.kind is Kind.ICON for link in home.doc.links)
    paths = [MISSING_PATH, "/llms.txt", *([] if declares_icon else ["/favicon.ico"])]
    found = [*(urls.origin(home.url) + path for path in paths), *host_variants(home.url, scope.options.pins)]
    return [Visit(url, Want.BODY, True, role=Role.PROBE) for url in found]


def host_variants(url: str, pinned: dict[str, str]) -> list[str]:
    """The root under http and https, with and without www. Only a named host on a default port has them."""
    host = urls.hostname(url)
    if host != urls.authority(url) or "." not in host or addresses.is_literal(host):
        return []
    bare = host.removeprefix("www.")
    # Where the site is pinned to an address, DNS would lead the other name to another server.
    names = [name for name in (bare, f"www.{bare}") if host not in pinned or name in pinned]
    return [f"{scheme}://{name}/" for name in names for scheme in ("https", "http")]
