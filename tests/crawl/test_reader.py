"""The second process, which reads HTML, changes nothing but the time."""

import psutil
import pytest

from tests.crawl.test_resume import COMPARED, files
from tests.support.command import Workspace
from tests.support.server import Reply, Server, html, wait_for

SIZE = 60


def page(number):
    words = " ".join(f"wörd{number % 50}x{n}" for n in range(2000))
    body = f'<h1>{number}</h1><main><p>{words}</p><img src="/gone.png"></main>'
    head = '<meta name="robots" content="noindex"><link rel="canonical" href="/0">' if number % 7 == 3 else ""
    return Reply(html(f"/{(number + 1) % SIZE}", "/gone", title=f"Page {number}", head=head, body=body), delay=0.05)


def with_cores(work, count):
    work.write("sitecustomize.py", f"import os\nos.sched_getaffinity = lambda _: set(range({count}))")
    return work


@pytest.fixture(scope="module")
def heavy(tmp_path_factory):
    with Server({"/": html("/0")} | {f"/{n}": page(n) for n in range(SIZE)}) as site:
        yield site, files(with_cores(Workspace(tmp_path_factory.mktemp("alone")), 1).crawl(site, export=COMPARED))


def begin(work, site):
    """A crawl that is two thirds through, and its reader."""
    goal = len(site.seen) + SIZE * 2 // 3
    crawl = with_cores(work, 2).begin(start=site.url, out="out", export=COMPARED)
    wait_for(lambda: len(site.seen) >= goal)
    [reader] = psutil.Process(crawl.pid).children()
    return crawl, reader


@pytest.mark.parametrize("killed", [False, True])
def test_the_files_are_those_of_one_process_even_if_the_reader_dies(work, heavy, killed):
    site, alone = heavy
    crawl, reader = begin(work, site)
    if killed:
        reader.kill()
    assert files(work.wait(crawl, origin=site.origin)) == alone
    assert not reader.is_running()


def test_a_killed_crawl_leaves_no_reader(work, heavy):
    crawl, reader = begin(work, heavy[0])
    crawl.kill()
    assert work.wait(crawl, seconds=30).code  # which waits for all who hold its stderr
    wait_for(lambda: not reader.is_running() or reader.status() == psutil.STATUS_ZOMBIE)
