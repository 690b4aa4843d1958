"""The sites that the examples of site rules share."""

from tests.rules.examples import Site
from tests.support.server import Reply, html, redirect, text, urlset

STORY = "The river runs past the old mill and down to the sea."


def canonical(href):
    return f'<link rel="canonical" href="{href}">'


def naming(href, body=STORY, **more):
    return html("/", head=canonical(href), body=body, **more)


def headed(words, head=""):
    return html("/", title=words, head=f'<meta name="description" content="{words}">{head}', body=f"<h1>{words}</h1>")


def _faulty(serve):
    other = serve({"/fine": "fine", "/private": Reply(status=403)}).origin
    linked = {
        "/ok": html("/", body=STORY),
        "/gone": Reply("Gone", 410),
        "/error": Reply("Error", 500),
        "/private": Reply("No", 403),
        "/hidden": html("/", head='<meta name="robots" content="noindex">'),
        "/soft": html("/", title="Page not found | Shop"),
        "/soft-twin": "Nothing here",
        "/heavy": html("/", head='<script src="/big.js"></script>'),
        "/light": html("/", head='<script src="/small.js"></script>'),
        "/moved": redirect("/ok"),
        "/moved-quietly": redirect("/behind-redirect"),
        "/twice": redirect("/hop"),
        "/long": redirect("/long1"),
        "/loop": redirect("/loop-back"),
        "/self": redirect("/self"),
        "/to-gone": redirect("/gone"),
        "/to-private": redirect("/private"),
        "/to-hidden": redirect("/hidden"),
        **{f"/old{n}": redirect("/") for n in range(10)},
        "/index.php": redirect("/"),
        **{
            f"/c{path}": naming(path) for path in ("/ok", "/gone", "/error", "/private", "/moved", "/hidden", "/barred")
        },
        "/c/chain": naming("/c/ok"),
        "/c/ping": naming("/c/pong"),
        "/c/pong": naming("/c/ping"),
        "/c/bounce": naming("/bounce"),
        "/c/home": naming("/", title="Own title"),
        "/c/outside": naming(f"{other}/fine"),
        "/c/unlinked": naming("/preferred"),
        "/c/unlike": naming("/ok", "Quite different words about cheese and wine."),
        "/same1": headed("Same"),
        "/same2": headed("SAME"),
        "/en": headed("Hotel", '<link rel="alternate" hreflang="de" href="ORIGIN/de">'),
        "/de": headed("Hotel"),
        "/part1": headed("Parts", '<link rel="next" href="/part2">'),
        "/part2": headed("Parts"),
        "/list": headed("List"),
        "/list?page=2": headed("List"),
        "/list/page/3/": headed("List"),
        "/copy": headed("List", canonical("/list")),
        "/links/broken": html("/gone"),
        "/links/private": html("/private", f"{other}/private", f"{other}/fine"),
        "/links/outside": html(f"{other}/missing"),
        "/links/moved": html("/moved"),
        "/links/moved-and-gone": html("/to-gone"),
    }
    routes = linked | {
        "/": html(*linked, title="Home"),
        "/robots.txt": text("User-agent: *\nDisallow: /barred"),
        "/sitemap.xml": urlset("/", "/ok", "/orphan", "/stale", "/behind-redirect"),
        "/big.js": text(" " * (2**21 + 1), "text/javascript"),
        "/small.js": text(" ", "text/javascript"),
        "/hop": redirect("/ok"),
        "/stale": redirect("/ok"),
        "/loop-back": redirect("/loop"),
        "/bounce": redirect("/c/bounce"),
        **{f"/long{n}": redirect(f"/long{n + 1}" if n < 10 else "/ok") for n in range(1, 11)},
        **dict.fromkeys(("/orphan", "/preferred", "/behind-redirect"), html("/", body=STORY)),
        "*": "Nothing here",
    }
    # Only the pages that are about duplicates share a title.
    return {k: v.replace("A page", f"Page {k}") if isinstance(v, str) else v for k, v in routes.items()}


def _through_proxy(site, work):
    """The server is its own proxy, so the site can have a name and default ports. It refuses https tunnels."""
    work.env |= {"http_proxy": site.origin, "https_proxy": site.origin}
    pins = '["shop.test:127.0.0.1", "www.shop.test:127.0.0.1"]'
    return {"start": "http://shop.test/", "resolve": pins, "max_pages": 2}


FAULTY = Site(_faulty)
NAMED = Site(
    {
        "http://shop.test/": html("/secure"),
        "http://shop.test/secure": redirect("https://shop.test/secure"),
        "http://www.shop.test/": html(),
    },
    _through_proxy,
)
