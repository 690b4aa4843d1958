"""How many links a page has, and what they say."""

import re
from collections.abc import Iterator

from seoaudit import traps, urls
from seoaudit.limits import Limits
from seoaudit.model import Hit, Link, Mark, Page, Severity
from seoaudit.rules.links.anchors import anchors, each_url, gathered
from seoaudit.rules.memo import per_page
from seoaudit.rules.registry import INDEXABLE_HTML, page_rule

_STOCK = frozenset({
    *("click here", "here", "more", "read more", "learn more", "see more", "find out more", "more info", "details"),
    *("this page", "this link", "continue reading", "view more"),
    *("hier", "hier klicken", "mehr", "mehr erfahren", "mehr lesen", "weiterlesen"),
    *("ici", "cliquez ici", "en savoir plus", "lire la suite"),
    *("aquí", "haz clic aquí", "leer más", "ver más", "más información"),
    *("aqui", "clique aqui", "leia mais", "saiba mais"),
    *("clicca qui", "leggi di più", "leggi tutto", "scopri di più"),
    *("klik hier", "lees meer", "lees verder", "läs mer", "klicka här", "læs mere", "les mer", "lue lisää"),
    *("tutaj", "więcej", "czytaj więcej", "tıklayın", "devamını oku"),
    *("здесь", "подробнее", "читать далее", "اقرأ المزيد", "اضغط هنا"),
    *("こちら", "詳しくはこちら", "続きを読む", "もっと見る", "点击这里", "更多", "了解更多", "阅读更多", "더보기"),
})  # fmt: skip
_NOT_FOR_CRAWLERS = re.compile(
    r"[?&](?:share|replytocom|sort|orderby|filter)|/(?:(?:shopping-?)?cart|basket|checkout|(?:my-?)?account"
    r"|wishlist|register|sign-?up|search)(?:$|[/?.])",
    re.I,
)
_PICTURES = (".jpg", ".jpeg", ".png", ".gif", ".webp", ".avif")
_ORNAMENTS = " .…:!>»›→"


@per_page
def _undescribed(page: Page) -> list[Link]:
    """Links to the pages that no link here describes. A card's picture and its "more" lean on its heading."""
    found = anchors(page)
    stock = {text for text in {x.text for x in found.internal} if text.lower().strip(_ORNAMENTS) in _STOCK}
    poor = [x for x in found.notable if x.marks & Mark.UNNAMED]
    poor += [x for x in found.internal if x.text in stock] if stock else []
    if not (poor := [x for x in poor if x.url != page.url]):
        return []
    described = {x.url for x in found.internal if x.text not in stock and not x.marks & Mark.UNNAMED}
    return [x for x in poor if x.url not in described]


def _unnamed(page: Page, image: int) -> Iterator[Hit]:
    """A thumbnail that opens its picture leads to no page that words could describe."""
    links = (x for x in _undescribed(page) if not x.text and x.marks & Mark.IMAGE_ONLY == image)
    return each_url(x for x in links if not urls.path(x.url or page.url).lower().endswith(_PICTURES))


@page_rule("link-no-anchor-text", Severity.WARNING)
def link_no_anchor_text(page: Page, limits: Limits) -> Iterator[Hit]:
    """Internal link has no words.

    Why: search engines and screen readers learn nothing of where it leads.
    Fix: give it text, or an aria-label if it is an icon.
    """
    return _unnamed(page, 0)


@page_rule("link-image-no-alt", Severity.WARNING)
def link_image_no_alt(page: Page, limits: Limits) -> Iterator[Hit]:
    """Internal link is only an image without alt text.

    Why: the alt text is all the anchor text that such a link has.
    Fix: say in the alt where the link leads.
    """
    return _unnamed(page, Mark.IMAGE_ONLY)


@page_rule("link-generic-anchor", Severity.NOTICE, applies=INDEXABLE_HTML)
def link_generic_anchor(page: Page, limits: Limits) -> Iterator[Hit]:
    """Internal link has only stock words.

    Why: words such as "click here" say nothing about the target.
    Fix: link the words that name its subject.
    """
    return each_url(x for x in _undescribed(page) if x.text)


@page_rule("link-internal-nofollow", Severity.NOTICE)
def link_internal_nofollow(page: Page, limits: Limits) -> Iterator[Hit]:
    """Internal link is nofollow.

    Why: it passes no weight to a page of your own.
    Fix: remove the rel value, unless crawlers should stay away from the target.
    """
    return gathered(
        Hit(x.url, rel=x.rel, anchor=x.text or None)
        for x in anchors(page).notable
        if x.url and x.url != page.url and x.marks & (Mark.NOFOLLOW | Mark.ACTION) == Mark.NOFOLLOW
        if not (traps.is_action(x.url) or traps.is_login(x.url) or _NOT_FOR_CRAWLERS.search(urls.path_and_query(x.url)))
    )


@page_rule("dead-end-page", Severity.WARNING, applies=INDEXABLE_HTML)
def dead_end_page(page: Page, limits: Limits) -> Iterator[Hit]:
    """Page has no followed link to the rest of the site.

    Why: visitors and crawlers that arrive here can go no further.
    Fix: add navigation, or links to related pages.
    """
    if "nofollow" in page.rules:
        yield Hit(cause="the page is nofollow")
    elif all(x.marks & Mark.NOFOLLOW for x in anchors(page).internal if x.url != page.url):
        yield Hit(followed_links=0)


@page_rule("too-many-internal-links", Severity.NOTICE)
def too_many_internal_links(page: Page, limits: Limits) -> Iterator[Hit]:
    """Page links to very many pages of the site.

    Why: each gets only a sliver of its weight and of the reader's attention.
    Fix: trim the menus, or split the list over several pages.
    """
    if (count := len(anchors(page).targets)) > limits.max_internal_links:
        yield Hit(targets=count, limit=limits.max_internal_links)


@page_rule("too-many-external-links", Severity.NOTICE)
def too_many_external_links(page: Page, limits: Limits) -> Iterator[Hit]:
    """Page links to very many outside pages.

    Why: it can be a sign of spam in comments, or of injected links.
    Fix: check that they are all meant, and drop those that do not help the reader.
    """
    if (count := len({x.url for x in anchors(page).abroad if not x.internal})) > limits.max_external_links:
        yield Hit(targets=count, limit=limits.max_external_links)
