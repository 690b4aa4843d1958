"""Encryption, certificates and protective headers."""

from seoaudit.rules.security import certificates, headers, plain_http

__all__ = ["certificates", "headers", "plain_http"]
