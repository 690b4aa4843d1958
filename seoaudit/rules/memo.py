"""Work that several rules share is done once for each page."""

from collections.abc import Callable
from functools import wraps
from typing import TypeVar

from seoaudit.model import Page

T = TypeVar("T")


def per_page(compute: Callable[[Page], T]) -> Callable[[Page], T]:
    key = f"{compute.__module__}.{compute.__qualname__}"

    @wraps(compute)
    def remembered(page: Page) -> T:
        if key not in page.__dict__:
            page.__dict__[key] = compute(page)
        return page.__dict__[key]  # type: ignore[no-any-return]

    return remembered
