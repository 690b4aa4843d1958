"""The dashboard. Its pages only read; all that changes something is a call of the JSON API."""
