"""Plain data, shared by every layer."""

from seoaudit.model.document import (
    ANCHOR,
    Alternate,
    Canonical,
    Content,
    Directive,
    Document,
    Form,
    Heading,
    Image,
    Kind,
    Link,
    Mark,
    Position,
    Tag,
)
from seoaudit.model.finding import Finding, Hit, Severity
from seoaudit.model.page import REFUSALS, Outcome, Page, Reason, Redirect
from seoaudit.model.rendering import DrawnImage, Load, Rendering
from seoaudit.model.sitemap import Entry, Sitemap
from seoaudit.model.visit import Result, Role, Site, Visit, Want

__all__ = [
    "ANCHOR",
    "REFUSALS",
    "Alternate",
    "Canonical",
    "Content",
    "Directive",
    "Document",
    "DrawnImage",
    "Entry",
    "Finding",
    "Form",
    "Heading",
    "Hit",
    "Image",
    "Kind",
    "Link",
    "Load",
    "Mark",
    "Outcome",
    "Page",
    "Position",
    "Reason",
    "Redirect",
    "Rendering",
    "Result",
    "Role",
    "Severity",
    "Site",
    "Sitemap",
    "Tag",
    "Visit",
    "Want",
]
