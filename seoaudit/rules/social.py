"""Social tags: what a shared link looks like."""

from collections.abc import Iterator

from seoaudit import urls
from seoaudit.limits import Limits
from seoaudit.model import Hit, Kind, Page, Severity
from seoaudit.rules.registry import INDEXABLE_HTML, page_rule, site_rule
from seoaudit.rules.tables import RunTables, erring, gone
from seoaudit.store.schema import Query

_CARD_FIELDS = {
    "summary": ("title",),
    "summary_large_image": ("title", "image"),
    "player": ("title", "image", "player"),
}


def _has_open_graph(page: Page) -> bool:
    return any(key.startswith("og:") for key in page.doc.social)


def _states(page: Page, key: str) -> bool:
    """An image has several spellings."""
    return any(page.doc.social.get(key + suffix) for suffix in ("", ":url", ":secure_url", ":src"))


@page_rule("og-missing", Severity.NOTICE, applies=INDEXABLE_HTML)
def og_missing(page: Page, limits: Limits) -> Iterator[Hit]:
    """Page has no Open Graph tags.

    Why: social networks and chat apps guess what to show when it is shared.
    Fix: add og:title, og:type, og:image and og:url.
    """
    if not _has_open_graph(page):
        yield Hit()


@page_rule("og-incomplete", Severity.NOTICE, applies=INDEXABLE_HTML)
def og_incomplete(page: Page, limits: Limits) -> Iterator[Hit]:
    """Open Graph lacks a basic tag.

    Why: the preview of a shared link may be bare or wrong.
    Fix: give og:title, og:type, og:image and og:url a value each.
    """
    basic = ("og:title", "og:type", "og:image", "og:url")
    if _has_open_graph(page) and (absent := [key for key in basic if not _states(page, key)]):
        yield Hit(missing=absent)


@page_rule("og-url-not-canonical", Severity.NOTICE, applies=INDEXABLE_HTML)
def og_url_not_canonical(page: Page, limits: Limits) -> Iterator[Hit]:
    """Open Graph URL is not the canonical one.

    Why: shares are counted for, and lead to, another address.
    Fix: write the canonical URL in og:url.
    """
    if (stated := page.doc.social.get("og:url")) and page.canonical:
        # On a staging site, only the canonical as it is written has the live host.
        spellings = {page.canonical, *(urls.web_url(canonical.href, page.url) for canonical in page.canonicals)}
        if urls.web_url(stated, page.url) not in spellings:
            yield Hit(stated, canonical=page.canonical)


@page_rule("og-image-unusable", Severity.WARNING, applies=INDEXABLE_HTML)
def og_image_unusable(page: Page, limits: Limits) -> Iterator[Hit]:
    """Open Graph image is too small or has no full URL.

    Why: the link is shared without a picture.
    Fix: give the full URL of a large image; 1200 by 630 pixels suits most networks.
    """
    if not (image := page.doc.social.get("og:image")):
        return
    sides = {side: page.doc.social.get(f"og:image:{side}", "") for side in ("width", "height")}
    least = limits.social_image_min_pixels
    if not image.lower().startswith(("http://", "https://")):
        yield Hit(image[:200], fault="not a full http or https URL")
    elif small := {side: n for side, n in sides.items() if n.isdecimal() and 0 < float(n) < least}:
        yield Hit(image, width=small.get("width"), height=small.get("height"), least=least)


@site_rule("og-image-broken", Severity.WARNING)
def og_image_broken(run: RunTables) -> Query:
    """Open Graph image is missing or fails.

    Why: the link is shared without a picture.
    Fix: name an image that exists.
    """
    query = run.links_to(Kind.SOCIAL_IMAGE, gone(run.final) | erring(run.final), run.final.c.status)
    # A relative one is reported as unusable.
    return query.where(run.link.c.href.ilike("http%"))


@page_rule("twitter-card-missing", Severity.NOTICE, applies=INDEXABLE_HTML)
def twitter_card_missing(page: Page, limits: Limits) -> Iterator[Hit]:
    """Page names no Twitter card.

    Why: X shows a small preview at best.
    Fix: add twitter:card, usually with the value summary_large_image.
    """
    if not page.doc.social.get("twitter:card"):
        yield Hit()


@page_rule("twitter-card-incomplete", Severity.NOTICE, applies=INDEXABLE_HTML)
def twitter_card_incomplete(page: Page, limits: Limits) -> Iterator[Hit]:
    """Twitter card lacks a field that its type needs.

    Why: X may show the bare link in place of the card.
    Fix: add the tag, or its Open Graph counterpart.
    """
    card = page.doc.social.get("twitter:card", "").lower()
    fields = _CARD_FIELDS.get(card, ())
    if absent := [f"twitter:{x}" for x in fields if not _states(page, f"twitter:{x}") and not _states(page, f"og:{x}")]:
        yield Hit(card=card, missing=absent)
