"""A site on loopback whose every answer a test can script."""

import contextlib
import socket
import ssl
import threading
import time
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Reply:
    """In text bodies and in headers, ORIGIN stands for the server's own. `raw` is sent as it is, in place of all."""

    body: str | bytes = ""
    status: int = 200
    headers: dict = field(default_factory=dict)  # a list repeats a header, and None leaves it out
    delay: float = 0
    raw: bytes | None = None


@dataclass
class Seen:
    method: str
    path: str
    headers: Message
    time: float
    connection: socket.socket


def redirect(location, status=301, **headers):
    return Reply(status=status, headers={"Location": location, **headers})


def text(body, media_type="text/plain", **more):
    return Reply(body, headers={"Content-Type": media_type}, **more)


def html(*links, title="A page", head="", body=""):
    anchors = " ".join(f'<a href="{link}">link to {link[:40]}</a>' for link in links)
    return f"<!doctype html><html><head><title>{title}</title>{head}</head><body>{body}{anchors}</body></html>"


def urlset(*paths):
    entries = "".join(f"<url><loc>{'ORIGIN' if path.startswith('/') else ''}{path}</loc></url>" for path in paths)
    return text(f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</urlset>', "application/xml")


class Server:
    """`routes` maps a path with its query, or "*", to HTML, a `Reply`, or a function from `Seen` to either."""

    def __init__(self, routes=None, *, address="127.0.0.1", port=0, certificate=None):
        self.routes = dict(routes or {})
        self.seen = []
        self._http = _Quiet((address, port), _Handler)
        self._http.site = self
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            certificate.configure_cert(context)
            self._http.socket = context.wrap_socket(self._http.socket, True, do_handshake_on_connect=False)
        self.port = self._http.server_port
        self.origin = f"{'https' if certificate else 'http'}://{address}:{self.port}"
        self.url = self.origin + "/"
        threading.Thread(target=self._http.serve_forever, args=(0.02,), daemon=True).start()

    def paths(self, method=None):
        return [seen.path for seen in self.seen if method in (None, seen.method)]

    def close(self):
        self._http.shutdown()
        self._http.server_close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()


class _Quiet(ThreadingHTTPServer):
    request_queue_size = 128

    def server_bind(self):
        """Without the look-up of its own name."""
        self.socket.bind(self.server_address)
        self.server_port = self.socket.getsockname()[1]

    def handle_error(self, request, client_address):
        """Crawlers hang up in the middle of answers, and are killed."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    timeout = 60

    def do_GET(self):
        site = self.server.site
        path = self.requestline.split()[1]
        site.seen.append(seen := Seen(self.command, path, self.headers, time.monotonic(), self.connection))
        seen.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        reply = site.routes.get(path, site.routes.get("*", Reply("Not found", 404)))
        reply = reply(seen) if callable(reply) else reply
        reply = reply if isinstance(reply, Reply) else Reply(reply)
        time.sleep(reply.delay)
        if reply.raw is not None:
            self.close_connection = True
            self.wfile.write(reply.raw)
            return
        origin = f"{site.origin.partition(':')[0]}://{self.headers['Host']}"
        body = reply.body.replace("ORIGIN", origin).encode() if isinstance(reply.body, str) else reply.body
        self.send_response_only(reply.status)
        headers = {"Content-Type": "text/html; charset=utf-8", "Content-Length": str(len(body))} | reply.headers
        for name, values in headers.items():
            for value in [] if values is None else values if isinstance(values, list) else [values]:
                self.send_header(name, value.replace("ORIGIN/", origin + "/"))
        self.end_headers()
        with contextlib.suppress(OSError):
            self.wfile.write(body if self.command != "HEAD" else b"")

    do_HEAD = do_POST = do_GET

    def log_message(self, *_):
        pass


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)
    return result


def in_turn(*replies):
    """A route that gives each reply once, and then keeps to the last."""
    left = list(replies)
    return lambda seen: left.pop(0) if len(left) > 1 else left[0]


def stream(piece, count, *, pause=0, media_type="text/html", sent=None):
    """A route that sends its body piece by piece, refuses HEAD, and notes in `sent` each piece that went."""

    def route(seen):
        if seen.method == "HEAD":
            return Reply(status=405)
        head = f"HTTP/1.1 200 OK\r\nContent-Type: {media_type}\r\nContent-Length: {len(piece) * count}\r\n\r\n"
        seen.connection.sendall(head.encode())
        for _ in range(count):
            seen.connection.sendall(piece)
            if sent is not None:
                sent.append(len(piece))
            time.sleep(pause)
        return Reply(raw=b"")

    return route
