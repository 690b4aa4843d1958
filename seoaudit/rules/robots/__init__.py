"""robots.txt: the file itself, and the URLs that it bars."""

from seoaudit.rules.robots import barred, file

__all__ = ["barred", "file"]
