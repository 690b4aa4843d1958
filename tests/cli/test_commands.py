import pytest

from tests.support.server import free_port, html


def test_the_demo_needs_no_project(work):
    (work.folder / "scrapy.cfg").unlink()
    demo = work.seoaudit("demo", out="audits/demo/1")
    assert (demo.code, demo.summary["complete"]) == (0, True)
    assert "title-missing" in demo.stdout
    assert "Files in audits/demo/1" in demo.stdout
    assert "\x1b" not in demo.output


def test_crawl_works_in_an_unrelated_project_and_on_a_narrow_console(work, serve):
    work.write("other.py", "BOT_NAME = 'other'\n")
    work.write("scrapy.cfg", "[settings]\ndefault = other\n")
    work.env["PYTHONIOENCODING"] = "cp1252"
    site = serve({"/": html(title="=ấ")})
    crawl = work.seoaudit("crawl", "--keep-html", site.url, "--project-name", "ấ", "--out", "out", origin=site.origin)
    assert crawl.code == 0, crawl.output
    assert crawl.pages["/"]["title"] == "'=ấ"
    assert "Files in out" in crawl.stdout
    assert "finished" in work.seoaudit("runs").stdout


def test_analyse_gives_the_findings_of_an_audited_crawl(work, serve):
    site = serve({"/": html("/a", "/gone", "/b"), "/a": html(title="", body='<a href="/c">c</a>'), "/b": html()})
    bare = work.crawl(site, audit="off", out="out", max_depth=1)
    assert "seoaudit analyse 1" in bare.stdout
    assert bare.issues == []
    assert work.seoaudit("runs").stdout.split()[-2:] == ["finished", "4"]
    analysed = work.seoaudit("analyse", 1, origin=site.origin)
    assert analysed.issues == work.crawl(site, max_depth=1).issues != []
    assert "To go on: seoaudit resume 1 --max-depth none" in analysed.stdout


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("seoaudit crawl", "nothing to crawl"),
        ("seoaudit crawl URL --max-page 3", "did you mean '--max-pages'"),
        ("seoaudit crawl URL --max-pages many", "max_pages: "),
        ("seoaudit crawl --urls absent.txt", "absent.txt"),
        ("seoaudit resume 7", "there is no database"),
        ("seoaudit analyse 7", "there is no database"),
        ("scrapy crawl site -a start=URL -a max_page=3", "did you mean 'max_pages'"),
        ("scrapy crawl site -a start=URL -s DEPTH_LIMIT=deep", "max_depth: "),
    ],
)
def test_wrong_usage_is_explained_before_any_request(work, serve, command, message):
    site = serve()
    outcome = work.wait(work.spawn(*command.replace("URL", site.url).split()))
    assert outcome.code == 2
    assert message in outcome.stderr
    assert "Traceback" not in outcome.output
    assert not site.seen


def test_a_failed_crawl_exits_with_one(work):
    failed = work.seoaudit("crawl", f"http://127.0.0.1:{free_port()}/", "--out", "out")
    assert (failed.code, failed.summary["state"], failed.summary["score"]) == (1, "failed", None)
