"""A SOCKS5 proxy on loopback, through which the browser makes every connection.

Playwright's request hooks do not see redirects, WebSockets, popups or workers. A proxy sees all, and connects only to
the addresses that the policy approved.
"""

import asyncio
from base64 import b64encode
from collections.abc import Awaitable, Callable
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import unquote, urlsplit
from urllib.request import getproxies, proxy_bypass

Approve = Callable[[str, bool], Awaitable[list[str]]]  # from a host and whether it is proxied; raises to refuse
Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]
_GRANTED, _REFUSED = (bytes([5, code, 0, 1]) + bytes(6) for code in (0, 2))


class Gate:
    def __init__(self, approve: Approve) -> None:
        self._approve = approve
        self._tunnels: set[asyncio.Task[None]] = set()

    async def open(self) -> str:
        self._server = await asyncio.start_server(self._accept, "127.0.0.1", 0)
        return f"socks5://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"

    def close(self) -> None:
        self._server.close()
        for tunnel in self._tunnels:
            tunnel.cancel()

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._tunnels.add(tunnel := asyncio.ensure_future(self._serve(reader, writer)))
        tunnel.add_done_callback(self._tunnels.discard)

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            far_reader, far_writer = await self._connect(*await _request(reader, writer))
            writer.write(_GRANTED)
            await asyncio.gather(_pump(reader, far_writer), _pump(far_reader, writer))
        except Exception:  # whatever went wrong, the browser is told that it cannot connect
            with suppress(OSError, RuntimeError):
                writer.write(_REFUSED)
        finally:
            writer.close()

    async def _connect(self, host: str, port: int) -> Streams:
        upstream = getproxies().get("http" if port == 80 else "https")
        if upstream and not proxy_bypass(host):
            await self._approve(host, True)
            return await _through(upstream, f"[{host}]:{port}" if ":" in host else f"{host}:{port}")
        *others, last = await self._approve(host, False)
        for address in others:
            with suppress(OSError):
                return await asyncio.wait_for(asyncio.open_connection(address, port), 3)
        return await asyncio.open_connection(last, port)


async def _request(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> tuple[str, int]:
    """RFC 1928, without authentication."""
    await reader.readexactly((await reader.readexactly(2))[1])
    writer.write(b"\5\0")
    kind = (await reader.readexactly(4))[3]
    size = (await reader.readexactly(1))[0] if kind == 3 else 4 if kind == 1 else 16
    name = await reader.readexactly(size)
    host = name.decode().lower().strip("[]") if kind == 3 else str(ip_address(name))
    return host, int.from_bytes(await reader.readexactly(2))


async def _through(proxy: str, target: str) -> Streams:
    parts = urlsplit(proxy if "://" in proxy else f"http://{proxy}")
    secure = parts.scheme == "https"
    reader, writer = await asyncio.open_connection(
        parts.hostname, parts.port or (443 if secure else 80), ssl=secure or None
    )
    login = b64encode(unquote(f"{parts.username}:{parts.password or ''}").encode()).decode()
    authorization = f"Proxy-Authorization: Basic {login}\r\n" if parts.username else ""
    writer.write(f"CONNECT {target} HTTP/1.1\r\nHost: {target}\r\n{authorization}\r\n".encode())
    if (await reader.readuntil(b"\r\n\r\n")).split()[1] != b"200":
        writer.close()
        raise ConnectionRefusedError
    return reader, writer


async def _pump(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    try:
        with suppress(OSError, RuntimeError):
            while data := await reader.read(2**16):
                writer.write(data)
                await writer.drain()
    finally:
        writer.close()
