"""What the browser saw, besides the DOM."""

from msgspec import Struct

from seoaudit.model.document import Kind


class Load(Struct):
    """A request that the page made. `state` is loaded, failed, blocked (by `block`), disallowed or unverified."""

    url: str
    kind: Kind
    state: str = "unverified"
    status: int | None = None


class DrawnImage(Struct):
    """An `<img>` as it was shown. Sizes are width and height in CSS pixels, and None where they are not known."""

    url: str  # currentSrc
    lazy: bool
    top: int
    natural: tuple[int, int] | None = None
    drawn: tuple[int, int] | None = None


class Rendering(Struct, omit_defaults=True):
    why: str = ""
    ms: int | None = None
    unavailable: bool = False  # there was no browser
    error: str | None = None  # why the browser gave no document
    redirect: str | None = None  # where a script went instead
    errors: list[str] = []  # that scripts threw or logged
    requests: list[Load] = []
    images: list[DrawnImage] = []
    viewport_height: int = 0
    width: int | None = None  # of the laid-out page, at the mobile viewport
    waited_in_vain: bool = False  # for the `wait_for` selector
