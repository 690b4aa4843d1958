"""Serves a made-up shop and magazine of any size, with planted faults.

    python benchmarks/generated.py PAGES --port PORT

Pages form a tree, 20 to a parent. Each has one of three templates, about 300 words, three images and 56 links or more:
menus, breadcrumbs, its neighbours, and ten pages from anywhere in the site. Sitemaps list them all.
"""

import argparse
import asyncio
import re
from functools import lru_cache
from random import Random

import uvloop

# Of each thousand pages, the one with this number has the fault. The pairs copy from the page before.
FAULTS = {
    500: "title-missing",
    510: "h1-missing",
    520: "link-to-broken",
    530: "link-to-redirect",
    541: "title-duplicate",
    551: "content-near-duplicate",
    560: "image-alt-missing",
    570: "canonical-to-4xx",
}
SECTIONS = ("shop", "guides", "news")
PER_SITEMAP = 25_000
_chance = Random(0)
WORDS = ["".join(_chance.choices("abcdefghiklmnoprstuvwy", k=3 + n % 6)) for n in range(5003)]
PHRASES = [" ".join(_chance.choices(WORDS, k=10)).capitalize() + "." for _ in range(100_003)]


def planted(size):
    """By rule, the numbers of the pages that it must report. Of two near-copies, either may be the one."""
    faults = {rule: set(range(number, size, 1000)) for number, rule in FAULTS.items()}
    faults["title-duplicate"] |= {number - 1 for number in faults["title-duplicate"]}
    return faults


def name(number):
    return f"{WORDS[number % 5003]} {WORDS[number // 5003]} {number}"


def path(number):
    return f"/{SECTIONS[number % 3]}/{name(number).replace(' ', '-')}/" if number else "/"


@lru_cache(10_000)
def link(number):
    return f'<a href="{path(number)}">{name(number)}</a>'


def items(numbers):
    return "<ul><li>" + "<li>".join(map(link, numbers)) + "</ul>"


MENU, FOOTER = items(range(1, 21)), items(range(21, 37))


def page(number, size, origin):
    fault, section = FAULTS.get(number % 1000), SECTIONS[number % 3]
    chance = Random(number - (fault == "content-near-duplicate"))
    text = "".join(f"<p>{' '.join(chance.choices(PHRASES, k=5))}</p>" for _ in range(6))
    related = [chance.randrange(size) for _ in range(10)]
    trail = [number]
    while trail[0]:
        trail.insert(0, (trail[0] - 1) // 20)
    title = f"<title>All about {name(number - (fault == 'title-duplicate'))} | Example Goods</title>"
    heading = f"<h1>{name(number)}</h1>"
    alt = "" if fault == "image-alt-missing" else f'alt="A picture of {name(number)}"'
    extra = {
        "link-to-broken": f'<a href="/gone/{number}/">An offer</a>',
        "link-to-redirect": f'<a href="/moved/{number}/">An offer</a>',
    }
    canonical = f"/gone/{number}/" if fault == "canonical-to-4xx" else path(number)
    return f"""<!doctype html><html lang="en"><head><meta charset="utf-8">{"" if fault == "title-missing" else title}
<meta name="viewport" content="width=device-width, initial-scale=1"><link rel="canonical" href="{origin}{canonical}">
<meta name="description" content="Read what there is to know of {name(number)}, with prices, pictures and advice.">
<meta property="og:title" content="{name(number)}"><meta name="twitter:card" content="summary">
<meta property="og:type" content="article"><meta property="og:image" content="{origin}/logo.png">
<meta property="og:url" content="{origin}{canonical}"><meta property="og:description" content="{name(number)}">
<link rel="stylesheet" href="/site.css"><link rel="icon" href="/icon.png"><script defer src="/site.js"></script>
<script type="application/ld+json">{{"@context":"https://schema.org","@type":"WebPage","name":"{name(number)}"}}</script>
</head><body class="{section}"><header><a href="/"><img src="/logo.png" alt="Example Goods" width="90" height="30"></a>
<nav>{MENU}</nav></header><nav aria-label="Breadcrumbs">{items(trail)}</nav>
<main><{(tag := ("div", "article", "section")[number % 3])}>{"" if fault == "h1-missing" else heading}
<img src="/pictures/{number % 5000}.webp" {alt} width="600" height="400">{text}<h2>More</h2>{extra.get(fault, "")}
</{tag}></main><aside>{items(range(20 * number + 1, min(20 * number + 21, size)))}
{items(n % size for n in range(number + 1, number + 9))}{items(related)}</aside>
<footer>{FOOTER}<img src="/seal.png" alt="" width="40" height="40" loading="lazy"></footer></body></html>"""


def sitemap(tag, entry, addresses):
    entries = "".join(f"<{entry}><loc>{address}</loc></{entry}>" for address in addresses)
    return f'<{tag} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{tag}>'


def answer(target, size, origin):
    """The status, headers and the body."""
    number = int(digits[-1]) if (digits := re.findall(r"\d+", target)) else 0
    if number < size and target == path(number):
        return 200, 'Content-Type: text/html; charset=utf-8\r\nETag: "1"', page(number, size, origin)
    if target.startswith("/moved/"):
        return 301, f"Location: {path(number + 1)}", ""
    if target == "/robots.txt":
        return 200, "Content-Type: text/plain", f"User-agent: *\nDisallow: /cart\nSitemap: {origin}/sitemap.xml\n"
    if target == "/sitemap.xml":
        parts = (f"{origin}/sitemap-{first}.xml" for first in range(0, size, PER_SITEMAP))
        return 200, "Content-Type: application/xml", sitemap("sitemapindex", "sitemap", parts)
    if target.startswith("/sitemap-"):
        listed = (origin + path(n) for n in range(number, min(number + PER_SITEMAP, size)))
        return 200, "Content-Type: application/xml", sitemap("urlset", "url", listed)
    return 404, "Content-Type: text/html", "<title>Not found</title>"


class Http(asyncio.Protocol):
    def __init__(self, size, origin):
        self.site, self.unread = (size, origin), b""

    def connection_made(self, transport):
        self.transport = transport

    def data_received(self, data):
        *requests, self.unread = (self.unread + data).split(b"\r\n\r\n")
        for request in requests:
            method, target, _ = request.decode().split(" ", 2)
            status, header, body = answer(target, *self.site)
            head = f"HTTP/1.1 {status} -\r\n{header}\r\nContent-Length: {len(body)}\r\n\r\n"
            self.transport.write((head if method == "HEAD" else head + body).encode())


async def serve(size, port):
    origin = f"http://127.0.0.1:{port}"
    server = await asyncio.get_running_loop().create_server(lambda: Http(size, origin), "127.0.0.1", port)
    await server.serve_forever()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("pages", type=int)
    parser.add_argument("--port", type=int, required=True)
    arguments = parser.parse_args()
    uvloop.run(serve(arguments.pages, arguments.port))
