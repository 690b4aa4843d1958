import os
import pty
import re
import subprocess
import threading
from contextlib import suppress

from tests.support.command import BIN
from tests.support.server import html

LINE = re.compile(r"\r\x1b\[K2 pages done, \d+ URLs? queued, [\d.]+ pages/s, 1 error")


def test_a_terminal_gets_one_live_line_and_then_the_summary(work, serve):
    shown = threading.Event()
    site = serve({"/": html("/gone", "/slow"), "/slow": lambda _: (shown.wait(15), html())[-1]})
    ours, theirs = pty.openpty()
    command = [BIN / "seoaudit", "crawl", site.url]
    screen = ""
    with subprocess.Popen(command, cwd=work.folder, env=work.env, stdout=theirs, stderr=theirs) as process:
        os.close(theirs)
        with suppress(OSError), os.fdopen(ours, "rb", buffering=0) as terminal:
            while chunk := terminal.read(4096):
                screen += chunk.decode(errors="replace")
                if LINE.search(screen):
                    shown.set()
    assert process.returncode == 0
    assert LINE.search(screen)
    assert "Run 1 finished: 3 pages" in screen.rpartition("\r\x1b[K")[2]
