"""Facts and page sources as compressed blobs."""

import sys
from typing import TypeVar

import msgspec
from sqlalchemy import Dialect, LargeBinary, TypeDecorator

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

T = TypeVar("T")


def pack(value: object) -> bytes | None:
    return None if value is None else zstd.compress(msgspec.msgpack.encode(value), 1)


def unpack(blob: bytes, kind: type[T]) -> T:
    return msgspec.msgpack.decode(zstd.decompress(blob), type=kind)


class _Text(msgspec.Struct):
    """As little of a `Page` as leads to its main text. The decoder passes over the rest."""

    text: str = ""
    content: "_Text | None" = None
    raw: "_Text | None" = None
    rendered: "_Text | None" = None


class MainText(TypeDecorator[str]):
    """Reads a page's facts as its main text."""

    impl = LargeBinary
    cache_ok = True

    def process_result_value(self, value: bytes | None, dialect: Dialect) -> str | None:
        page = unpack(value, _Text) if value else _Text()
        document = page.rendered or page.raw
        return (document.content or document).text if document else None
