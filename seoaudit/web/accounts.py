"""Users, their sign-ins and tokens, and the security log."""

import ipaddress
import secrets
import threading
import time
from functools import cached_property
from hashlib import sha256
from typing import NamedTuple

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError
from fastapi import HTTPException
from sqlalchemy import ColumnElement, delete, func, select, update

from seoaudit.errors import UsageError
from seoaudit.store.database import Database
from seoaudit.store.runs import ADMINISTRATOR
from seoaudit.store.schema import AnyRow, events, passes, users

SIGN_IN_SECONDS = 8 * 3600
MIN_PASSWORD = 12
MAX_FAILURES, FAILURE_SECONDS = 5, 15 * 60
_MAX_TOKENS = 50
_FAILED = "sign-in failed"


class Client(NamedTuple):
    address: str
    browser: str = ""

    @property
    def network(self) -> str:
        """One machine can use any address of an IPv6 /64."""
        try:
            ip = ipaddress.IPv6Address(self.address)
        except ValueError:
            return self.address
        return str(ip.ipv4_mapped or ipaddress.ip_network((ip, 64), strict=False))


def hashed(secret: str) -> str:
    """For random secrets, which nobody can guess."""
    return sha256(secret.encode(errors="replace")).hexdigest()


class Accounts:
    def __init__(self, database: Database) -> None:
        self.database = database
        self._hasher = PasswordHasher()
        self._one_guess = threading.Lock()  # or guesses sent together would all count as the first

    def find(self, name: str) -> AnyRow | None:
        return next(iter(self.database.read(select(users).filter_by(name=name))), None)

    def create(self, name: str, password: str) -> None:
        if self.find(name):
            raise UsageError(f"there already is a user named {name}")
        self.database.execute(users.insert().values(name=name, password=self._hash(password), created=time.time()))

    def change(self, name: str, **values: object) -> None:
        self.database.execute(update(users).filter_by(name=name).values(values))

    def set_password(self, name: str, password: str) -> None:
        """It ends the user's sign-ins."""
        self.change(name, password=self._hash(password))
        self.revoke(passes.c.user == name, passes.c.label.is_(None))

    def set_administrator(self, password: str) -> None:
        if not (user := self.find(ADMINISTRATOR)):
            self.create(ADMINISTRATOR, password)
        elif not self._matches(user.password, password):
            self.set_password(ADMINISTRATOR, password)

    def check(self, name: str, password: str, client: Client) -> None:
        """An unknown name takes as long, and gets the same answer, as a wrong password."""
        recent = select(func.count()).select_from(events).filter_by(kind=_FAILED, address=client.network)
        with self._one_guess:
            if self.database.scalar(recent.where(events.c.time > time.time() - FAILURE_SECONDS)) >= MAX_FAILURES:
                wait = {"Retry-After": str(FAILURE_SECONDS)}
                raise HTTPException(429, "too many failed sign-ins: try again in 15 minutes", wait)
            user = self.find(name)
            if not (self._matches(user.password if user else self._decoy, password) and user and not user.disabled):
                # A name that is nobody's may be a password in the wrong field.
                self.log(_FAILED, name if user else None, Client(client.network))
                raise HTTPException(401, "wrong name or password")

    def issue(self, name: str, client: Client, label: str | None = None) -> str:
        """A sign-in's secret, or with a label a token's. Only its hash is kept."""
        self.revoke(passes.c.expires < (now := time.time()))
        if label and len(self.passes(passes.c.user == name, passes.c.label.is_not(None))) >= _MAX_TOKENS:
            raise UsageError(f"a user can have {_MAX_TOKENS} tokens: delete one first")
        values = {"user": name, "label": label, "address": client.address[:64], "browser": client.browser[:255]}
        times = {"created": now, "expires": None if label else now + SIGN_IN_SECONDS}
        self.database.execute(passes.insert().values(hash=hashed(secret := secrets.token_urlsafe()), **values, **times))
        self.log("token created" if label else "signed in", name, client, label)
        return secret

    def holder(self, secret: str, *, token: bool) -> AnyRow | None:
        """The user, with the `pass_id`, while the secret is good."""
        query = select(users, passes.c.id.label("pass_id")).join_from(passes, users, users.c.name == passes.c.user)
        valid = passes.c.label.is_not(None) if token else passes.c.expires > time.time()
        return next(
            iter(self.database.read(query.where(passes.c.hash == hashed(secret), valid, ~users.c.disabled))), None
        )

    def passes(self, *which: ColumnElement[bool]) -> list[dict[str, object]]:
        query = select(*(column for column in passes.c if column.name != "hash")).order_by(passes.c.id.desc())
        valid = passes.c.expires.is_(None) | (passes.c.expires > time.time())
        return [row._asdict() for row in self.database.read(query.where(valid, *which))]

    def revoke(self, *which: ColumnElement[bool]) -> None:
        self.database.execute(delete(passes).where(*which))

    def log(self, kind: str, user: str | None, client: Client, detail: str | None = None) -> None:
        values = {"kind": kind, "user": user, "address": client.address[:64], "detail": detail and detail[:255]}
        self.database.execute(events.insert().values(time=time.time(), **values))

    def _hash(self, password: str) -> str:
        if len(password) < MIN_PASSWORD:
            raise UsageError(f"a password needs {MIN_PASSWORD} characters or more")
        return self._hasher.hash(password)

    def _matches(self, stored: str, password: str) -> bool:
        try:
            return self._hasher.verify(stored, password)
        except VerificationError:
            return False

    @cached_property
    def _decoy(self) -> str:
        return self._hasher.hash(secrets.token_urlsafe())
