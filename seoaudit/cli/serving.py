"""`seoaudit serve`."""

import logging
import secrets
import socket
import threading
from argparse import ArgumentParser, Namespace
from importlib.util import find_spec

from seoaudit import addresses, urls
from seoaudit.cli.project import project_rules, setting
from seoaudit.errors import AuditError, UsageError
from seoaudit.jobs.scrapyd import Node
from seoaudit.options import scrapyd_address
from seoaudit.store.database import Database
from seoaudit.store.runs import ADMINISTRATOR
from seoaudit.web.operator import Operator


def serve_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--host", default="127.0.0.1", help="The address to listen on (default: %(default)s)")
    add("--port", type=int, default=8000, help="0 takes any free one (default: %(default)s)")
    add("--public-url", metavar="URL", help="The address that users type, where that is not loopback")
    add("--trusted-proxy", action="append", default=[], metavar="IP", help="Believe its X-Forwarded-For and -Proto")
    add("--allow-private", action="store_true", help="Let users crawl loopback and private addresses")
    add("--max-crawls", type=int, default=Operator.max_crawls, metavar="N", help="At once (default: %(default)s)")
    add("--max-pages", type=int, default=Operator.max_pages, metavar="N", help="In a crawl (default: %(default)s)")
    add("--scrapyd", type=scrapyd_address, metavar="URL", help="Crawl there; env:NAME if it has a password")
    add("--scrapyd-project", default="seoaudit", metavar="NAME", help="As deployed (default: %(default)s)")


def _operator(arguments: Namespace) -> Operator:
    public = arguments.public_url and urls.web_url(arguments.public_url)
    if arguments.public_url and not (public and urls.path_and_query(public) == "/"):
        raise UsageError("--public-url takes an address without a path, such as https://audits.example.com")
    if not public and arguments.host not in ("127.0.0.1", "localhost", "::1"):
        raise UsageError("beyond loopback the dashboard has to know its own address: add --public-url")
    if min(arguments.max_crawls, arguments.max_pages) < 1:
        raise UsageError("--max-crawls and --max-pages are 1 or more")
    for proxy in arguments.trusted_proxy:
        if not addresses.is_literal(proxy.partition("/")[0]):
            raise UsageError(f"--trusted-proxy takes an IP address or network, and not '{proxy}'")
    return Operator(
        public and urls.origin(public),
        arguments.allow_private,
        arguments.max_crawls,
        arguments.max_pages,
        arguments.scrapyd and Node(arguments.scrapyd, arguments.scrapyd_project),
        setting("SEOAUDIT_BROWSER_PATH"),
    )


def serve(arguments: Namespace) -> None:
    if not all(map(find_spec, ("fastapi", "uvicorn", "argon2"))):
        raise UsageError("the dashboard needs the extra 'web': in seoaudit's folder, run pip install '.[web]'")
    import uvicorn

    from seoaudit.web.access import Server
    from seoaudit.web.accounts import Accounts
    from seoaudit.web.app import create_app
    from seoaudit.web.queue import Queue

    operator, database = _operator(arguments), Database(arguments.database or setting("SEOAUDIT_DATABASE_URL"))
    try:
        family = socket.AF_INET6 if ":" in arguments.host else socket.AF_INET
        listener = socket.create_server((arguments.host, arguments.port), family=family)
    except (OSError, OverflowError) as error:
        raise AuditError(f"cannot listen on port {arguments.port} of {arguments.host}: {error}") from None
    accounts, queue = Accounts(database), Queue(database, operator)
    if password := setting("SEOAUDIT_ADMIN_PASSWORD"):
        accounts.set_administrator(password)
    secret = None if accounts.find(ADMINISTRATOR) else secrets.token_urlsafe()
    server = Server(database, operator, project_rules(), accounts, queue, lambda: running.should_exit, secret)
    config = uvicorn.Config(
        create_app(server),
        proxy_headers=bool(arguments.trusted_proxy),
        forwarded_allow_ips=arguments.trusted_proxy,
        timeout_graceful_shutdown=5,
        log_level="warning",
        server_header=False,
        lifespan="off",
        ws="none",
    )
    running: uvicorn.Server = uvicorn.Server(config)

    logging.basicConfig(format="%(asctime)s %(levelname)s: %(message)s")
    host = "[::1]" if family == socket.AF_INET6 else arguments.host
    address = operator.public_url or f"http://{host}:{listener.getsockname()[1]}"
    print(f"The dashboard is at {address}/ and uses {database.name}", flush=True)
    if secret:
        print(f"Choose the password of '{ADMINISTRATOR}' at {address}/set-up#{secret}", flush=True)
    threading.Thread(target=queue.keep, daemon=True).start()
    running.run([listener])
