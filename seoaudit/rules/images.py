"""How images are described and how much they weigh."""

from collections.abc import Iterator

from seoaudit import urls
from seoaudit.limits import Limits
from seoaudit.model import DrawnImage, Hit, Image, Kind, Page, Severity
from seoaudit.rules.links.outlinks import link_image_no_alt
from seoaudit.rules.memo import per_page
from seoaudit.rules.registry import page_rule, site_rule
from seoaudit.rules.resources import is_loaded
from seoaudit.rules.tables import Condition, RunTables, unless
from seoaudit.store import schema
from seoaudit.store.bulk import chunks
from seoaudit.store.schema import Query

_ICON = 128  # pixels a side, up to which a file is too small to be worth scaling


@per_page
def _pictures(page: Page) -> list[Image]:
    """Without placeholders, spacers and tracking pixels."""
    return [image for image in page.doc.images if image.url and not {image.width, image.height} & {0, 1}]


def _undescribed(page: Page, limits: Limits, state: str) -> Iterator[Hit]:
    if sources := dict.fromkeys(image.url for image in _pictures(page) if image.alt_state == state):
        # One that leaves a link without a name is reported with the link.
        reported = {hit.target for hit in link_image_no_alt(page, limits)}
        gathered = "" in reported  # many links in one finding
        in_links = {x.url for x in page.doc.links if x.owner and (gathered or x.owner in reported)}
        yield from (Hit(url, alt=state) for url in sources if url not in in_links)


def _over(run: RunTables, limit: int, *conditions: Condition) -> Query:
    final = run.final.c
    heavy = run.links_to(Kind.IMAGE, final.size > limit, final.size.label("bytes"), final.content_type.label("type"))
    # A missing image may be answered with a page.
    return heavy.where(final.status == 200, unless(final.content_type == "text/html"), is_loaded(run), *conditions)


def _heavy_gif(run: RunTables) -> Condition:
    return (run.final.c.content_type == "image/gif") & (run.final.c.size > run.limits.gif_max_bytes)


@page_rule("image-alt-missing", Severity.WARNING)
def image_alt_missing(page: Page, limits: Limits) -> Iterator[Hit]:
    """Image has no alt attribute.

    Why: image search and screen readers learn from it what the image shows.
    Fix: describe the image in an alt attribute, or write alt="" if it only decorates.
    """
    return _undescribed(page, limits, "missing")


@page_rule("image-alt-whitespace", Severity.NOTICE)
def image_alt_whitespace(page: Page, limits: Limits) -> Iterator[Hit]:
    """Alt text is only white space.

    Why: it neither describes the image nor marks it as decoration.
    Fix: write a description, or leave nothing between the quotes.
    """
    return _undescribed(page, limits, "whitespace")


@page_rule("image-alt-too-long", Severity.NOTICE)
def image_alt_too_long(page: Page, limits: Limits) -> Iterator[Hit]:
    """Alt text is long.

    Why: a screen reader reads it in one go, and a heap of keywords looks like spam.
    Fix: say in a phrase what the image shows, and move the rest to a caption.
    """
    limit = limits.alt_max_chars
    alts = {image.url: image.alt for image in _pictures(page) if image.alt and len(image.alt) > limit}
    for url, alt in alts.items():
        if len(alt := " ".join(alt.split())) > limit:
            yield Hit(url, length=len(alt), limit=limit, alt=alt)


@page_rule("image-no-dimensions", Severity.NOTICE)
def image_no_dimensions(page: Page, limits: Limits) -> Iterator[Hit]:
    """Images declare no size.

    Why: unless a stylesheet keeps room for them, the text jumps as they arrive.
    Fix: give each a width and a height attribute.
    """
    if unsized := list(dict.fromkeys(image.url for image in _pictures(page) if not image.sized)):
        yield Hit(images=len(unsized), such_as=unsized[:5])


@page_rule("picture-without-img", Severity.WARNING)
def picture_without_img(page: Page, limits: Limits) -> Iterator[Hit]:
    """Picture element holds no img.

    Why: the img is what gets drawn and indexed; the sources only offer it files.
    Fix: put an img with src and alt after the sources.
    """
    if page.doc.bare_pictures:
        yield Hit(pictures=page.doc.bare_pictures)


@site_rule("image-too-heavy", Severity.NOTICE)
def image_too_heavy(run: RunTables) -> Iterator[Hit]:
    """Image file is heavy.

    Why: it is slow to appear, and holds up the rest of the page.
    Fix: scale it to the size at which it is shown, and save it as WebP or AVIF.
    """
    for row in run.rows(_over(run, run.limits.image_max_bytes, unless(_heavy_gif(run)))):
        yield Hit(**row._mapping, severity=Severity.WARNING if row.bytes > run.limits.image_warning_bytes else None)


@site_rule("image-old-format", Severity.NOTICE)
def image_old_format(run: RunTables) -> Iterator[Hit]:
    """Large JPEG or PNG has no modern alternative.

    Why: WebP and AVIF give the same picture in fewer bytes.
    Fix: convert it, or offer both formats in a picture element.
    """
    final = run.final.c
    old = final.content_type.in_(("image/jpeg", "image/png")), final.size <= run.limits.image_max_bytes
    # A server may pick the format for each browser, which only the site's own stored headers can rule out.
    query = _over(run, run.limits.old_format_max_bytes, final.internal, *old).add_columns(final.id)
    for rows in chunks(run.rows(query)):
        files = run.facts(schema.urls.c.id.in_({row.id for row in rows}))
        fixed = {url_id for url_id, file in files if "accept" not in _varies_by(file)}
        yield from (Hit(x.target, url_id=x.url_id, bytes=x.bytes, type=x.type) for x in rows if x.id in fixed)


def _varies_by(file: Page) -> list[str]:
    return (file.header("vary") or "").lower().replace(",", " ").split()


@site_rule("animated-gif-heavy", Severity.NOTICE)
def animated_gif_heavy(run: RunTables) -> Query:
    """GIF is heavy.

    Why: a GIF of this size is mostly an animation, which a video holds in a fraction of the bytes.
    Fix: use a looping MP4 or WebM video, or WebP.
    """
    return _over(run, run.limits.gif_max_bytes, _heavy_gif(run))


def _drawn(page: Page) -> bool:
    return page.observed and bool(page.rendering and page.rendering.images)


def _shown(page: Page) -> tuple[list[DrawnImage], int]:
    """Without hidden images and tracking pixels; and the height of the first screen."""
    assert page.rendering is not None
    return [x for x in page.rendering.images if not x.drawn or min(x.drawn) > 1], page.rendering.viewport_height


@page_rule("image-oversized", Severity.NOTICE, applies=_drawn)
def image_oversized(page: Page, limits: Limits) -> Iterator[Hit]:
    """Image is far larger than it is drawn.

    Why: visitors download detail that they never see. It is measured on rendered pages, unless images are blocked.
    Fix: scale the file down, or offer several sizes in srcset.
    """
    sized = sorted((x.drawn, x.natural, x.url) for x in _shown(page)[0] if x.drawn and x.natural)
    largest_use = {url: (drawn, natural) for drawn, natural, url in sized}
    for url, (drawn, natural) in largest_use.items():
        scale = min(natural[0] / drawn[0], natural[1] / drawn[1])  # the other side may be cropped
        if scale > limits.image_max_scale and max(natural) > _ICON and not urls.path(url).lower().endswith(".svg"):
            yield Hit(url, natural="{}x{}".format(*natural), drawn="{}x{}".format(*drawn))


@page_rule("image-offscreen-eager", Severity.NOTICE, applies=_drawn)
def image_offscreen_eager(page: Page, limits: Limits) -> Iterator[Hit]:
    """Images below the first screen load at once.

    Why: they compete with what the visitor sees first.
    Fix: give them loading="lazy".
    """
    shown, fold = _shown(page)
    spared = {x.url for x in shown if x.top < fold}
    spared.update(url for x in page.doc.images if x.lazy and x.url for url in (x.url, *x.candidates))  # by a script
    described = {url for x in page.doc.images if x.alt for url in (x.url, *x.candidates)}
    # With neither a size nor a description, it may be a tracking pixel.
    eager = (x.url for x in shown if not x.lazy and x.url not in spared and (x.drawn or x.url in described))
    if sources := list(dict.fromkeys(eager)):
        yield Hit(images=len(sources), such_as=sources[:5])


@page_rule("image-hero-lazy", Severity.WARNING, applies=_drawn)
def image_hero_lazy(page: Page, limits: Limits) -> Iterator[Hit]:
    """Largest image of the first screen loads lazily.

    Why: the browser asks for it only after layout, which delays the largest paint.
    Fix: remove loading="lazy" from it, and consider fetchpriority="high".
    """
    shown, fold = _shown(page)
    first = [x for x in shown if 0 <= x.top < fold]
    areas = [(x.drawn[0] * min(x.drawn[1], fold - x.top), x) for x in first if x.drawn]
    if areas and all(x.drawn or x.lazy for x in first):  # one of unknown size may be the largest
        area, hero = max(areas, key=lambda pair: (pair[0], not pair[1].lazy))
        if area >= limits.hero_min_pixels**2 and all(x.lazy for x in shown if x.url == hero.url):
            yield Hit(hero.url, visible_pixels=area, top=hero.top)
