"""The checks. Each topic's module is a category; `registry` declares rules and `runner` applies them."""
