"""The config file's own columns and searches: a CSS selector, an XPath or a regular expression each."""

import re
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, model_validator

from seoaudit.model import Severity
from seoaudit.options import Patterns, Selector


class Query(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)

    css: Selector | None = None
    xpath: str | None = None
    regex: str | None = None
    attribute: str | None = None
    within: Literal["source", "text"] = "source"
    urls: Patterns = []

    @model_validator(mode="after")
    def _usable(self) -> Self:
        from lxml import etree

        if sum(way is not None for way in (self.css, self.xpath, self.regex)) != 1:
            raise ValueError("give one of css, xpath and regex")
        if (self.attribute and not self.css) or (self.within != "source" and not self.regex):
            raise ValueError("attribute goes with css, and within with regex")
        try:
            re.compile(self.regex or "")
            etree.XPath(self.xpath or ".")(etree.Element("html"))
        except (re.error, etree.XPathError) as error:
            raise ValueError(f"'{self.regex or self.xpath}' cannot be read: {error}") from None
        return self

    def __str__(self) -> str:
        return str(self.css or self.xpath or self.regex)


class Extraction(Query):
    all: bool = False


class Search(Query):
    expect: Literal["present", "absent"] | None = None
    severity: Severity = Severity.WARNING
