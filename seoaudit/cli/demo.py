"""`seoaudit demo`: a small bakery's site with planted faults, served on loopback for as long as its audit takes."""

import threading
from argparse import ArgumentParser, Namespace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from seoaudit.cli.crawling import add_options, run_spider

_SECTIONS = {"/": "Home", "/bread": "Bread", "/cakes": "Cakes", "/visit": "Visit us"}
_MENU = "<nav>" + " ".join(f'<a href="{path}">{name}</a>' for path, name in _SECTIONS.items()) + "</nav>"
_FOOTER = '<footer><a href="/imprint">Imprint</a></footer>'


def _page(path: str, title: str | None, body: str, *, canonical: str | None = None, menu: bool = True) -> str:
    head = f"<title>{title}</title>" if title else ""
    if path != "/cakes":
        head += f'<meta name="description" content="What the demonstration bakery has to say at {path}.">'
    return (
        '<!doctype html><html lang="en"><head><meta charset="utf-8">'
        f'<meta name="viewport" content="width=device-width, initial-scale=1">{head}'
        f'<link rel="canonical" href="ORIGIN{canonical or path}"></head>'
        f"<body>{_MENU if menu else ''}<main>{body}</main>{_FOOTER if menu else ''}</body></html>"
    )


_PAGES = {
    "/": _page("/", "Demonstration bakery: bread and cakes", '<h1>Baked daily</h1><a href="/offers">Offers</a>'),
    "/bread": _page(
        "/bread",
        "Our range | Demonstration bakery",
        '<h1>Bread</h1><a href="/bread/rye">Rye</a> <a href="/bread/spelt">Spelt</a><img src="/loaf.jpg">',
    ),
    "/bread/rye": _page("/bread/rye", None, "<h1>Rye loaf</h1><p>Dark and sour.</p>"),
    "/bread/spelt": _page("/bread/spelt", "Spelt loaf | Demonstration bakery", "<h1>Spelt</h1>", canonical="/spelt"),
    "/cakes": _page("/cakes", "Our range | Demonstration bakery", '<p>Cakes.</p><a href="/order">Order a cake</a>'),
    "/visit": _page("/visit", "Opening hours | Demonstration bakery", '<h1>Visit us</h1><a href="/map">Map</a>'),
    "/map": _page("/map", "How to find the demonstration bakery", "<h1>Map</h1>", menu=False),
    "/winter": _page("/winter", "Winter specials | Demonstration bakery", "<h1>Winter specials</h1>"),
}
_REDIRECTS = {"/offers": "/offers/", "/offers/": "/cakes", "/order": "/order/form", "/order/form": "/order"}
_SITEMAP = "".join(f"<url><loc>ORIGIN{path}</loc></url>" for path in _PAGES)
_FILES = {
    "/robots.txt": ("text/plain", "User-agent: *\nDisallow: /admin\nSitemap: ORIGIN/sitemap.xml\n"),
    "/sitemap.xml": (
        "application/xml",
        f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{_SITEMAP}</urlset>',
    ),
} | {path: ("text/html; charset=utf-8", html) for path, html in _PAGES.items()}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        media_type, text = _FILES.get(self.path, ("text/plain", ""))
        body = text.replace("ORIGIN", f"http://{self.headers['Host']}").encode()
        self.send_response(301 if self.path in _REDIRECTS else 200 if self.path in _FILES else 404)
        if self.path in _REDIRECTS:
            self.send_header("Location", _REDIRECTS[self.path])
        self.send_header("Content-Type", media_type)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body if self.command == "GET" else b"")

    do_HEAD = do_GET

    def log_message(self, format: str, *args: object) -> None:
        """Requests are not logged."""


def demo_arguments(parser: ArgumentParser) -> None:
    add_options(parser, ("out", "export"))


def demo(arguments: Namespace) -> int:
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            return run_spider(arguments, start=f"http://127.0.0.1:{server.server_port}/", project_name="demo")
        finally:
            server.shutdown()
