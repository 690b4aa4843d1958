"""The `seoaudit` command."""
