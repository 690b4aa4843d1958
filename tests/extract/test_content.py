import pytest
from selectolax.lexbor import LexborHTMLParser

from seoaudit.model import Heading, Kind, Mark, Position
from seoaudit.testing import make_page
from tests.support.command import Workspace
from tests.support.server import Server


def words(stem, count=130):
    return " ".join(f"{stem}{number}" for number in range(count))


def links(stem, count):
    return "".join(f"<li><a href=/{stem}{number}>{stem} link {number}</a>" for number in range(count))


def read(html, selector=None):
    return make_page(html, content_selector=selector).doc


TEXT = words("text")
STORY = f"<p>{TEXT}</p>"


@pytest.mark.parametrize(
    ("html", "method"),
    [
        (f"<main>{STORY}</main>", "known"),
        (f"<div role=main>{STORY}</div>", "known"),
        (f"<main><p>Latest</p><div class='x entry-content'>{STORY}</div></main>", "known"),
        (f"<div class=node__content>{STORY}</div>", "known"),
        (f"<div id=MainContent>{STORY}</div>", "known"),
        (f"<div class=zoneMainContent>{STORY}</div>", "known"),
        (f"<div class=entry-content>A teaser</div><div>{STORY}</div>", "scored"),
        (f"<nav>Menu</nav><div class=ad>Buy</div><div id='1:x'>{STORY}</div>", "scored"),
        (f"<div><ul>{links('menu', 200)}</ul></div><o:page>{STORY}</o:page>", "scored"),
        (f"<table><tr><td>Left<td>{STORY}</table>", "scored"),
    ],
)
def test_the_area_is_found_and_its_selector_leads_back_to_it(html, method):
    html = f"<div>Welcome</div>{html}<div>Goodbye</div>"
    content = read(html).content
    assert (content.method, content.text, content.word_count) == (method, TEXT, 130)
    assert [node.text() for node in LexborHTMLParser(html).css(content.selector)] == [TEXT]


@pytest.mark.parametrize(
    "clutter",
    [
        "<nav>Elsewhere</nav>",
        "<div class=cookie-notice><p>We use cookies</p></div>",
        "<div role=dialog>Sign up</div>",
        "<div id=sidebar>Elsewhere</div>",
        "<button>Print</button>",
        f"<ul>{links('more', 5)}</ul>",
        f"<ol class=comment-list><li>{words('reply', 900)}</ol>",
    ],
)
def test_clutter_is_left_out_of_the_area_and_kept_in_the_full_text(clutter):
    doc = read(f"<main>{STORY}{clutter}</main>")
    assert doc.main_text == TEXT
    assert doc.word_count > 130


@pytest.mark.parametrize(
    "html",
    [
        "<body class=has-sidebar>" + "".join(f"<p>{words(stem, 20)}</p>" for stem in "abcdefgh"),
        f"<main>{STORY}<div class=textWithSidebar><p id=community-rules>Be kind</p></div></main>",
        f"<main>{STORY}<div class='post tag-social has-sidebar'>More</div></main>",
        f"<main>{STORY}<section id=comments>Start one with a hash</section></main>",
        f"<div class=sidebar-layout>{STORY}</div>",
        f"<article><header><h1>Title</h1></header>{STORY}</article>",
        f"<main><h1>Index</h1><ul>{links('entry', 60)}</ul></main>",
        f"<main><p>{'漢字' * 100}</p></main>",
    ],
)
def test_content_that_looks_like_clutter_is_kept(html):
    doc = read(html)
    assert doc.content.text == doc.text


@pytest.mark.parametrize("counts", [(50, 50, 50), (400, 20, 20)])
def test_sibling_blocks_are_all_kept(counts):
    blocks = [words(stem, count) for stem, count in zip("abc", counts, strict=True)]
    html = "<div class=ad>Buy now</div>".join(f"<div class=text><p>{block}</p></div>" for block in blocks)
    assert read(html).content.text == " ".join(blocks)


def test_a_short_article_is_the_whole_page_once():
    doc = read("<article><h1>Title</h1><p>First sentence.</p><p>Second sentence.</p></article>")
    assert (doc.content, doc.main_text) == (None, "Title First sentence. Second sentence.")


@pytest.mark.parametrize(("count", "detected"), [(119, False), (120, True)])
def test_detection_needs_120_words(count, detected):
    doc = read(f"<nav>Menu of the site</nav><main><p>{words('w', count - 1)} <a href=/a>link</a></p></main>")
    assert (doc.content is not None, doc.main_text != doc.text, bool(doc.links[0].marks)) == (detected,) * 3


def test_the_users_selector_takes_every_match_once_however_short():
    doc = read(f"<div class=x><h2>One</h2><p class=x>two</div><main>{STORY}</main><nav class=x>three</nav>", ".x, nav")
    content = doc.content
    assert (content.method, content.selector, content.text) == ("selector", ".x, nav", "One two three")
    assert (content.headings, doc.selector_missed) == ([Heading(2, "One")], False)


def test_a_selector_that_misses_is_said_and_detection_goes_on():
    doc = read(f"<main>{STORY}</main>", "#absent")
    assert (doc.selector_missed, doc.content.method) == (True, "known")


def test_only_the_areas_headings_are_its_own():
    doc = read(f"<nav><h2>Menu</h2></nav><main><h1>Title</h1>{STORY}<aside><h2>More</h2></aside></main>")
    assert (doc.content.headings, len(doc.headings)) == ([Heading(1, "Title")], 3)


def test_images_outside_the_area_keep_their_sources_and_links():
    picture = "<picture><source srcset=/a.webp><img src=/a.png></picture>"
    doc = read(f"<header><a href=/home><div class=social>{picture}</div></a></header><main>{STORY}</main>")
    assert doc.images[0].candidates == ["https://example.com/a.webp"]
    assert {link.owner for link in doc.links if link.kind == Kind.IMAGE} == {"https://example.com/home"}


@pytest.mark.parametrize(
    ("html", "position"),
    [
        ("<header>@</header>", Position.HEADER),
        ("<div class=site-header><h1>@</h1></div>", Position.HEADER),
        ("<header><nav>@</nav></header>", Position.NAVIGATION),
        ("<ul class=main-menu><li>@</ul>", Position.NAVIGATION),
        ("<footer><nav>@</nav></footer>", Position.FOOTER),
        ("<div id=footer>@</div>", Position.FOOTER),
        ("<div class=footer-menu>@</div>", Position.FOOTER),
        ("<div role=contentinfo>@</div>", Position.FOOTER),
        ("<div class=left_sidebar>@</div>", Position.ASIDE),
        ("<article><footer>@</footer></article>", Position.CONTENT),
        ("<div class=card-footer>@</div>", Position.CONTENT),
        ("<div class=no-sidebar>@</div>", Position.CONTENT),
        ("<div class=navy>@</div>", Position.CONTENT),
        ("<div class=content-sidebar-wrap><main>@</main></div>", Position.CONTENT),
        (f"<aside><p>{TEXT} @</p></aside>", Position.CONTENT),
    ],
)
def test_a_link_knows_its_position(html, position):
    assert read(html.replace("@", "<a href=/a>link</a>")).links[0].position == position


def test_a_list_of_links_in_the_area_is_in_the_content():
    doc = read(f"<main>{STORY}<ul>{links('more', 2)}</ul><nav>{links('menu', 1)}</nav></main>")
    assert [bool(link.marks & Mark.IN_CONTENT) for link in doc.links] == [True, True, False]


def test_a_crawl_exports_the_content_and_where_links_are(tmp_path):
    home = f"""<div class=navbar><a href=/short>menu</a></div><main id=story><p>{TEXT} <a href=/short>inside</a></p>
    </main><div id=footer><a href=/short>below</a></div>"""
    with Server({"/": home, "/short": "<nav>Menu</nav><main>Few words</main>"}) as site:
        outcome = Workspace(tmp_path).crawl(site, export="content,links")
    columns = ("detected", "selector", "word_count", "text")
    assert {row["url"]: [row[column] for column in columns] for row in outcome.table("content")} == {
        "/": ["true", "#story", "131", f"{TEXT} inside"],
        "/short": ["false", "", "3", "Menu Few words"],
    }
    assert {row["anchor"]: (row["in_content"], row["position"]) for row in outcome.table("links")} == {
        "menu": ("false", "navigation"),
        "inside": ("true", "content"),
        "below": ("false", "footer"),
    }
