"""The reading process. It gets the options, then pages with their bodies, and ends when its socket closes."""

import sys
import threading
from contextlib import suppress
from multiprocessing.connection import Connection
from queue import SimpleQueue

import msgspec

from seoaudit.collector import collect_seldom
from seoaudit.extract.whole import read_whole
from seoaudit.model import Page, Site
from seoaudit.options import Options
from seoaudit.scope import Scope


def serve(connection: Connection) -> None:
    options = Options.model_construct(**msgspec.msgpack.decode(connection.recv_bytes()))
    jobs: SimpleQueue[bytes | None] = SimpleQueue()

    def receive() -> None:
        with suppress(EOFError, OSError):
            while True:
                jobs.put(connection.recv_bytes())
        jobs.put(None)

    threading.Thread(target=receive, daemon=True).start()
    connection.send_bytes(b"")  # ready
    scope = Scope(options, Site())
    for job in iter(jobs.get, None):
        page, body, site = msgspec.msgpack.decode(job, type=tuple[Page, bytes, Site])
        scope = scope if site == scope.site else Scope(options, site)
        try:
            read_whole(page, body, scope)
            answer = msgspec.msgpack.encode(page)
        except Exception:  # the crawl reads the page itself, and records the fault
            answer = b""
        connection.send_bytes(answer)


if __name__ == "__main__":
    collect_seldom()
    with suppress(EOFError, OSError):
        serve(Connection(int(sys.argv[1])))
