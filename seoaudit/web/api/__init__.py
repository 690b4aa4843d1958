"""The JSON API. A route's docstring is its description."""
