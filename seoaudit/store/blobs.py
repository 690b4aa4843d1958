"""Facts and page sources as compressed blobs."""

import sys
from typing import TypeVar

import msgspec

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

T = TypeVar("T")


def pack(value: object) -> bytes | None:
    return None if value is None else zstd.compress(msgspec.msgpack.encode(value), 1)


def unpack(blob: bytes, kind: type[T]) -> T:
    return msgspec.msgpack.decode(zstd.decompress(blob), type=kind)
