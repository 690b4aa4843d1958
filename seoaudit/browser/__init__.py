"""Rendering in Chromium. Only `find` can be imported without starting to load Playwright."""
