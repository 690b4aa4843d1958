"""One site with every sort of image, script and stylesheet."""

from tests.rules.examples import Site
from tests.support.server import Reply, html, redirect


def file(media_type, size=10, **headers):
    return Reply(b"x" * size, headers={"Content-Type": media_type, "Cache-Control": "max-age=604800"} | headers)


def img(*sources):
    return "".join(f'<img src="{source}" alt="">' for source in sources)


def script(source, more=""):
    return f'<script src="{source}" {more}></script>'


def stylesheet(source):
    return f'<link rel="stylesheet" href="{source}">'


BODIES = {
    "/fine": img("/ok.png") + script("/ok.js") + stylesheet("/ok.css"),
    "/broken": img("/gone.png") + script("/gone.js") + stylesheet("/error.css"),
    "/refused": img("/refused.png"),
    "/moved": img("/moved.png"),
    "/dead-end": script("/dead-end.js"),
    "/loop": img("/ping.png"),
    "/heavy": img("/heavy.jpg"),
    "/huge": img("/huge.jpg"),
    "/unknown": img("/unknown.jpg"),
    "/old": img("/old.jpg"),
    "/negotiated": img("/negotiated.jpg"),
    "/modern": '<picture><source type="image/webp" srcset="/small 1x, /small2 2x">' + img("/old.jpg") + "</picture>",
    "/candidate": '<img src="/ok.png" srcset="/huge.jpg 3x" alt=""><a href="/big.pdf">Report</a>',
    "/gif": img("/big.gif"),
    "/script": script("/big.js"),
    "/legacy": script("/big.js", "nomodule") + script("/middling.js"),
    "/styles": stylesheet("/big.css"),
    "/many": img(*(f"/ok.png?{number}" for number in range(6))),
    "/cached": img("/brief.png"),
    "/alts": '<img src="/ok.png" alt=""><img src="/moved.png"><img src="/gone.png" alt=" ">'
    '<img src="data:image/gif;base64,R0lGOD" data-src="/old.jpg" alt="A dog" width="40" height="30px">'
    '<img src="data:image/png;base64,iVBORw" alt="A dot">',
}
FILES = {
    **dict.fromkeys(["/ok.png", *(f"/ok.png?{number}" for number in range(6))], file("image/png")),
    **dict.fromkeys(["/small", "/small2"], file("image/webp")),
    "/ok.js": file("text/javascript"),
    "/ok.css": file("text/css"),
    "/error.css": Reply(status=500),
    "/refused.png": Reply(status=403),
    "/moved.png": redirect("/ok.png"),
    "/dead-end.js": redirect("/gone.js"),
    "/ping.png": redirect("/pong.png"),
    "/pong.png": redirect("/ping.png"),
    "/heavy.jpg": file("image/jpeg", 200_001),
    "/huge.jpg": file("image/jpeg", 3_000_000),
    "/unknown.jpg": file("image/jpeg", 600_000, **{"Content-Length": None, "Connection": "close"}),
    "/old.jpg": file("image/jpeg", 200_000, Vary="Accept-Encoding"),
    "/negotiated.jpg": file("image/jpeg", 150_000, Vary="Origin, Accept"),
    "/big.gif": file("image/gif", 500_001),
    "/big.pdf": file("application/pdf", 3_000_000),
    "/big.js": file("text/javascript", 500_001),
    "/middling.js": file("text/javascript", 200_000),
    "/big.css": file("text/css", 150_001),
    "/brief.png": file("image/png", **{"Cache-Control": "max-age=600"}),
}
ASSETS = Site(
    {"/": html(*BODIES), **{path: html(body=body) for path, body in BODIES.items()}, **FILES},
    lambda site, work: {"export": "all", "config": work.write("c.toml", "[thresholds]\npage_max_requests = 5")},
)
