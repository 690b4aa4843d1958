"""Pages whose content comes from scripts."""

import json
import struct
import zlib

from tests.support.server import Reply, html, text

# Scripts of the test pages may call these.
_TOOLS = """
const show = (words) => { document.querySelector("h1").textContent = words };
const ask = (url, how) => fetch(url, how).then((answer) => answer.text(), () => "refused");
const add = (markup) => document.body.insertAdjacentHTML("beforeend", markup);
"""
_APP = """
fetch("/api/session").then(() => fetch("/api/page" + location.pathname)).then((r) => r.json()).then((page) => {
  document.title = page.title;
  root.innerHTML = `<h1>${page.title}</h1>` + page.links.map((to) => `<a href="${to}">Go to ${to}</a>`).join(" ");
});
"""
SHELL = html(title="Loading", body='<div id="root"></div><script src="/app.js"></script>')


def scripted(script, body="", head=""):
    """A page whose H1 is "raw" until its script shows something else."""
    return html(head=head, body=f"<h1>raw</h1>{body}<script>{_TOOLS}(async () => {{ {script} }})()</script>")


def app(links, delay=0.0):
    """One shell for every route, filled after two API calls in a row."""
    routes = {"/app.js": text(_APP, "text/javascript"), "/api/session": text("{}", delay=delay)}
    for path, targets in links.items():
        page = json.dumps({"title": f"Route {path}", "links": targets})
        routes |= {path: SHELL, f"/api/page{path}": text(page, "application/json", delay=delay)}
    return routes


def png(width, height):
    def chunk(data):
        return struct.pack(">I", len(data) - 4) + data + struct.pack(">I", zlib.crc32(data))

    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0)
    pixels = b"IDAT" + zlib.compress(bytes((width + 1) * height))
    return Reply(
        b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, (header, pixels, b"IEND"))), headers={"Content-Type": "image/png"}
    )


def with_home(routes, *pages):
    """A home page without scripts, which links to the pages."""
    return {"/": html(*pages), **routes}
