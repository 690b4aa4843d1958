"""Tells an address of the user's how a run ended."""

import json
import logging
import os
import time
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.request import HTTPRedirectHandler, Request, build_opener

from seoaudit import __version__, addresses, urls
from seoaudit.errors import UsageError

WAITS = (0, 1, 4)  # seconds before each try
TIMEOUT = 10
logger = logging.getLogger("seoaudit")


class _NoRedirects(HTTPRedirectHandler):
    def redirect_request(self, *arguments: Any) -> None:
        """A redirect would turn the POST into an empty GET, which looks like success."""


def address_of(webhook: str) -> str:
    """A hook's address is often its secret, so it may be given as `env:NAME`."""
    if not webhook.startswith("env:"):
        return webhook
    if not (url := urls.web_url(os.environ.get(webhook[4:], ""))):
        raise UsageError(f"webhook: the environment variable {webhook[4:]} holds no http or https address")
    return url


def notify(webhook: str, message: dict[str, Any]) -> bool:
    """POST the message as JSON. A failure is logged, and changes nothing of the run."""
    url = address_of(webhook)
    headers = {"Content-Type": "application/json", "User-Agent": f"seoaudit/{__version__}"}
    for wait in WAITS:
        time.sleep(wait)
        try:
            if any(addresses.reach(address) == "never" for address in addresses.look_up(urls.hostname(url))):
                trouble = "its address is link-local"
                break
            build_opener(_NoRedirects).open(
                Request(url, json.dumps(message).encode(), headers), timeout=TIMEOUT
            ).close()
        except HTTPError as error:
            trouble = f"it answers {error.code}"
            if error.code < 500 and error.code != 429:
                break
        except (OSError, HTTPException) as error:
            trouble = str(getattr(error, "reason", error))
        else:
            return True
    logger.warning("The webhook at %s was not told: %s", urls.origin(url), trouble)
    return False
