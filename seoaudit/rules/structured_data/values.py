"""The forms that the values of some properties must have."""

import re
from collections.abc import Callable
from datetime import datetime

from seoaudit import urls
from seoaudit.extract.schema import term

_PART_OF_DATE = re.compile(r"\d{4}(?:-(?:0[1-9]|1[0-2]))?")
_SCHEME_TWICE = re.compile(r"https?://[^/?#]*https?:?//", re.I)
_ENUMS = {
    "availability": "BackOrder Discontinued InStock InStoreOnly LimitedAvailability MadeToOrder OnlineOnly OutOfStock "
    "PreOrder PreSale Reserved SoldOut",
    "itemCondition": "DamagedCondition NewCondition RefurbishedCondition UsedCondition",
    "eventStatus": "EventCancelled EventMovedOnline EventPostponed EventRescheduled EventScheduled",
    "eventAttendanceMode": "MixedEventAttendanceMode OfflineEventAttendanceMode OnlineEventAttendanceMode",
}
_DATES = "dateCreated dateModified datePosted datePublished endDate priceValidUntil startDate uploadDate validThrough"
Form = tuple[str, Callable[[str], object]]


def _is_date(text: str) -> bool:
    try:
        datetime.fromisoformat(text)
    except ValueError:
        return bool(_PART_OF_DATE.fullmatch(text))
    return True


def _is_url(text: str) -> bool:
    return urls.resolve(text, "https://example.com/") is not None and not _SCHEME_TWICE.match(text)


def _one_of(names: list[str]) -> Form:
    known = {name.lower() for name in names}
    return f"one of {', '.join(names)}", lambda text: term(text).lower() in known


_PRICE: Form = ("a number with a decimal point and no symbol", re.compile(r"\d+(?:\.\d*)?|\.\d+").fullmatch)
FORMS: dict[str, Form] = {
    **dict.fromkeys(_DATES.split(), ("an ISO 8601 date", _is_date)),
    **dict.fromkeys(("url", "contentUrl", "embedUrl", "thumbnailUrl", "image", "logo", "item"), ("a URL", _is_url)),
    **dict.fromkeys(("price", "lowPrice", "highPrice"), _PRICE),
    "priceCurrency": ("a three-letter currency code", re.compile("[A-Za-z]{3}").fullmatch),
    **{key: _one_of(names.split()) for key, names in _ENUMS.items()},
}
