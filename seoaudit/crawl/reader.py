"""A second process that reads HTML. Reading is half of a quick crawl's work, and threads would share one core."""

import asyncio
import os
import socket
import subprocess
import sys
import threading
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection

import msgspec

from seoaudit.model import Page, Site
from seoaudit.options import CREDENTIALS, Options

BACKLOG = 1_000_000  # bytes of HTML that may wait for it; with more, the crawl reads a page itself


class Reader:
    def __init__(self, options: Options) -> None:
        ours, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "seoaudit.extract.service", str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},  # which may hold an egg
                start_new_session=True,  # Ctrl-C is the crawl's to handle
            )
        self._connection = Connection(ours.detach())
        self._sender = ThreadPoolExecutor(1)
        self._waiting: deque[asyncio.Future[bytes]] = deque()
        self._backlog = 0
        self._ready = False
        self._send(options.model_dump(mode="json", exclude={*CREDENTIALS, "listed"}))
        threading.Thread(target=self._receive, args=[asyncio.get_running_loop()], daemon=True).start()

    @property
    def has_room(self) -> bool:
        return self._ready and self._backlog < BACKLOG

    async def read(self, page: Page, body: bytes, site: Site) -> Page | None:
        """None if it failed, on this page or altogether."""
        self._waiting.append(future := asyncio.get_running_loop().create_future())
        self._backlog += len(body)
        self._send((page, body, site))
        answer = await future
        self._backlog -= len(body)
        return msgspec.msgpack.decode(answer, type=Page) if answer else None

    def _send(self, message: object) -> None:
        self._sender.submit(self._connection.send_bytes, msgspec.msgpack.encode(message))

    def _receive(self, loop: asyncio.AbstractEventLoop) -> None:
        with suppress(RuntimeError):  # the loop has closed
            with suppress(EOFError, OSError):
                self._connection.recv_bytes()
                self._ready = True
                while True:
                    loop.call_soon_threadsafe(self._answer, self._connection.recv_bytes())
            loop.call_soon_threadsafe(self._end)

    def _answer(self, answer: bytes) -> None:
        if not (future := self._waiting.popleft()).done():
            future.set_result(answer)

    def _end(self) -> None:
        self._ready = False
        while self._waiting:
            self._answer(b"")

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
