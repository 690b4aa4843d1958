"""A multilingual site with nothing wrong, on which any error or warning is a false alarm."""

import gzip
import json

import trustme

from tests.support.prose import prose
from tests.support.server import Reply, Server, html, text

SECTIONS = ("", "about/", "shop/", "shop/page/2/", "shop/tea/", "shop/pot/")
LANGUAGES = {
    "en": ("Fine teas and teapots from small gardens", lambda seed: prose(seed, 260)),
    "de": ("Feine Tees und Kannen aus kleinen Gärten", lambda seed: prose(seed, 260).replace("u", "ü")),
    "ru": ("Отборный чай и чайники из малых садов", lambda seed: letters(seed, 0x430, " ")),
    "ja": ("小さな茶園のお茶と急須", lambda seed: letters(seed, 0x4E00, "")),
    "th": ("ชาและกาน้ำชาจากสวนเล็ก", lambda seed: letters(seed, 0xE01, "")),
}
HEADERS = {"Content-Encoding": "gzip", "ETag": '"1"', "Strict-Transport-Security": "max-age=31536000"}


def letters(seed, first, space):
    return "".join(space if letter == " " else chr(first + ord(letter) - ord("a")) for letter in prose(seed, 260))


def address(language, section):
    return f"/{'' if language == 'en' else language + '/'}{section}"


def document(origin, language, section):
    (name, words), url = LANGUAGES[language], origin + address(language, section)
    title = f"{name} {SECTIONS.index(section)}"
    graph = [
        {"@type": "Organization", "@id": "#shop", "name": name, "url": origin},
        {
            "@type": "BreadcrumbList",
            "itemListElement": [{"@type": "ListItem", "position": 1, "name": name, "item": url}],
        },
    ]
    if section in ("shop/tea/", "shop/pot/"):
        offer = {
            "@type": "Offer",
            "price": "9.50",
            "priceCurrency": "EUR",
            "availability": "https://schema.org/InStock",
        }
        graph.append({"@type": "Product", "name": title, "image": f"{origin}/tea.webp", "offers": offer})
    data = {"@context": "https://schema.org", "@graph": graph}
    series = {"shop/": ("next", "shop/page/2/"), "shop/page/2/": ("prev", "shop/")}.get(section)
    head = [
        '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">',
        f'<title>{title}</title><meta name="description" content="{title}: {words(url)[:60]}">',
        f'<link rel="canonical" href="{url}"><link rel="icon" href="/icon.png" sizes="48x48">',
        *(f'<link rel="alternate" hreflang="{code}" href="{origin}{address(code, section)}">' for code in LANGUAGES),
        f'<link rel="alternate" hreflang="x-default" href="{origin}/{section}">',
        f'<link rel="{series[0]}" href="{address(language, series[1])}">' if series else "",
        f'<meta property="og:title" content="{title}"><meta property="og:type" content="website">',
        f'<meta property="og:url" content="{url}"><meta property="og:image" content="{origin}/tea.webp">',
        '<meta name="twitter:card" content="summary"><link rel="stylesheet" href="/site.css">',
        '<script src="/site.js" defer></script><noscript><style>.menu { display: block }</style></noscript>',
        f'<script type="application/ld+json">{json.dumps(data)}</script>',
    ]
    menu = " ".join(f'<a href="{address(language, other)}">{name} {n}</a>' for n, other in enumerate(SECTIONS))
    switch = " ".join(f'<a href="{address(code, section)}" hreflang="{code}">{code}</a>' for code in LANGUAGES)
    return f"""<!doctype html><html lang="{language}"><head>{"".join(head)}</head><body>
        <a href="#main">↓ {name}</a><header><a href="/"><svg><title>{name}</title></svg></a><nav>{menu}</nav></header>
        <main id="main"><h1>{title}</h1><img src="/tea.webp" alt="{name}" width="640" height="480">
        <img src="/icon.png" alt="" width="48" height="48"><h2>{name}</h2><p>{words(language + section)}</p>
        <form action="/shop/"><input name="q"></form></main>
        <footer>{switch} <a href="mailto:tea@example.com">@</a> <a href="tel:+441632960000">+44</a>
        </footer></body></html>"""


def test_it_gets_no_error_or_warning_and_scores_100(either):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(either.folder / "ca.pem")
    either.env["SSL_CERT_FILE"] = str(either.folder / "ca.pem")
    with Server(certificate=authority.issue_cert("127.0.0.1")) as site:
        pages = {address(code, part): document(site.origin, code, part) for code in LANGUAGES for part in SECTIONS}
        entries = "".join(f"<url><loc>ORIGIN{path}</loc></url>" for path in pages)
        site.routes |= {path: Reply(gzip.compress(page.encode()), headers=HEADERS) for path, page in pages.items()} | {
            "/robots.txt": text("User-agent: *\nDisallow: /cart\nSitemap: ORIGIN/sitemap.xml"),
            "/sitemap.xml": text(f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</urlset>'),
            "/tea.webp": text(b"RIFF", "image/webp"),
            "/icon.png": text(b"\x89PNG", "image/png"),
            "/site.css": text("a {}", "text/css"),
            "/site.js": text("1", "text/javascript"),
        }
        outcome = either.crawl(site)

    assert [issue for issue in outcome.issues if issue["severity"] != "notice"] == []
    summary = outcome.summary
    assert (summary["score"], summary["pages"], summary["errored"], summary["withheld"]) == (100, 30, {}, {})
    assert set(summary["scores"].values()) == {100} and not outcome.found("content-thin")


def test_a_staging_sites_blanket_blocks_are_set_aside(work, serve):
    head = '<meta name=robots content=noindex><link rel=canonical href="http://live.test/">'
    page = Reply(html("/copy", head=head), headers={"X-Robots-Tag": "noindex"})
    site = serve({"/": page, "/copy": page, "/robots.txt": text("User-agent: *\nDisallow: /")})
    outcome = work.crawl(site, staging_for="http://live.test", robots="off")

    assert outcome.pages["/"]["indexable"] == "true" and outcome.summary["findings"]["error"] == 0
    assert outcome.found("noindex-sitewide") == {"/"} and not outcome.found("noindex")
