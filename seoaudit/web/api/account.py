"""Signing in, and a user's own settings and tokens."""

import secrets
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, HTTPException, Request, Response

from seoaudit.errors import UsageError
from seoaudit.options import Options
from seoaudit.store.runs import ADMINISTRATOR
from seoaudit.store.schema import passes
from seoaudit.web.access import COOKIE, App, From, Id, Server, User
from seoaudit.web.accounts import SIGN_IN_SECONDS, Client
from seoaudit.web.options import OF_ONE_SITE, check_limits, screen

Text = Annotated[str, Body(embed=True, max_length=190)]
Theme = Literal["system", "light", "dark"]
Palette = Literal["standard", "forest", "colour-blind", "monochrome"]
router = APIRouter(tags=["account"])


def _admit(app: Server, name: str, client: Client, request: Request, response: Response) -> None:
    secure = (app.operator.public_url or request.url.scheme).startswith("https")
    secret = app.accounts.issue(name, client)
    response.set_cookie(COOKIE, secret, max_age=SIGN_IN_SECONDS, httponly=True, samesite="strict", secure=secure)


@router.post("/set-up", status_code=204)
def set_up(app: App, client: From, request: Request, response: Response, secret: Text, password: Text) -> None:
    """Choose the administrator's first password, with the secret of the link that the server printed."""
    if not (app.set_up_secret and secrets.compare_digest(secret.encode(), app.set_up_secret.encode())):
        raise HTTPException(403, "this set-up link is not valid, or has been used")
    app.accounts.create(ADMINISTRATOR, password)
    app.set_up_secret = None
    _admit(app, ADMINISTRATOR, client, request, response)


@router.post("/sign-in", status_code=204)
def sign_in(app: App, client: From, request: Request, response: Response, name: Text, password: Text) -> None:
    """Get a cookie for eight hours. Programs use a token instead."""
    app.accounts.check(name := name.strip().lower(), password, client)
    _admit(app, name, client, request, response)


@router.post("/sign-out", status_code=204)
def sign_out(app: App, user: User, client: From, response: Response) -> None:
    """End this sign-in, and its streams."""
    app.accounts.revoke(passes.c.id == user.pass_id)
    app.accounts.log("signed out", user.name, client)
    response.delete_cookie(COOKIE)


@router.put("/password", status_code=204)
def change_password(app: App, user: User, client: From, current: Text, password: Text) -> None:
    """It ends all your sign-ins."""
    try:
        app.accounts.check(user.name, current, client)
    except HTTPException as error:
        raise error if error.status_code == 429 else UsageError("the current password is wrong") from None
    app.accounts.set_password(user.name, password)
    app.accounts.log("password changed", user.name, client)


@router.get("/settings")
def settings(user: User) -> dict[str, Any]:
    """Your name, your defaults for new crawls, and the look of the pages."""
    return {"name": user.name, "defaults": user.defaults or {}, "theme": user.theme, "palette": user.palette}


@router.put("/settings/look", status_code=204)
def set_look(app: App, user: User, theme: Annotated[Theme, Body()], palette: Annotated[Palette, Body()]) -> None:
    """Choose the theme and the palette."""
    app.accounts.change(user.name, theme=theme, palette=palette)


@router.patch("/settings/defaults", status_code=204)
def set_defaults(app: App, user: User, options: Annotated[dict[str, Any], Body(embed=True)]) -> None:
    """Change defaults of new crawls; null restores one. No existing run changes."""
    screen(options)
    if own := options.keys() & OF_ONE_SITE:
        raise UsageError(f"{min(own)} belongs to one site, so it can have no default")
    chosen = {name: value for name, value in ((user.defaults or {}) | options).items() if value is not None}
    parsed = Options.parse({"start": "localhost", "max_pages": 1} | chosen)
    check_limits(parsed, app.operator)
    app.accounts.change(user.name, defaults=parsed.model_dump(mode="json", include=set(chosen)))


@router.delete("/settings/defaults", status_code=204)
def reset_defaults(app: App, user: User) -> None:
    """Restore all defaults."""
    app.accounts.change(user.name, defaults=None)


@router.get("/tokens")
def tokens(app: App, user: User) -> list[dict[str, Any]]:
    """Your tokens, without their secrets."""
    return app.accounts.passes(passes.c.user == user.name, passes.c.label.is_not(None))


@router.post("/tokens", status_code=201)
def create_token(app: App, user: User, client: From, label: Text) -> dict[str, str]:
    """The token is shown this once. Send it as `Authorization: Bearer TOKEN`."""
    return {"token": app.accounts.issue(user.name, client, label.strip() or "token")}


@router.delete("/tokens/{pass_id}", status_code=204)
def delete_token(app: App, user: User, client: From, pass_id: Id) -> None:
    """It stops working at once."""
    if not (found := app.accounts.passes(passes.c.id == pass_id, passes.c.user == user.name)):
        raise HTTPException(404, f"you have no token {pass_id}")
    app.accounts.revoke(passes.c.id == pass_id)
    app.accounts.log("token deleted", user.name, client, str(found[0]["label"]))
