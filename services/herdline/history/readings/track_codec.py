"""Records as bytes. This is a stored format: its first byte is its version."""

import struct
import threading

import numpy as np
import zstandard

from herdline.domain.errors import InvalidError
from herdline.domain.records import Records

_VERSION = 1
_HEADER = struct.Struct("<BBI")


class _Codecs(threading.local):
    def __init__(self) -> None:
        self.compress = zstandard.ZstdCompressor(level=1).compress
        self.decompress = zstandard.ZstdDecompressor().decompress


_codecs = _Codecs()


def encode(records: Records) -> bytes:
    """Two zstd frames: time steps with source ids, which nearly vanish, then the values by channel."""
    steps = records.time_us.astype("<i8")
    steps[1:] -= records.time_us[:-1]
    index = _codecs.compress(steps.tobytes() + records.source.astype("<i4", copy=False).tobytes())
    # Low and high bytes apart: the high ones barely change.
    planes = np.ascontiguousarray(records.values, "<i2").view(np.uint8).T
    return (
        _HEADER.pack(_VERSION, records.values.shape[1], len(index))
        + index
        + _codecs.compress(planes.tobytes())
    )


def decode(data: bytes) -> Records:
    version, channels, index_bytes = _HEADER.unpack_from(data)
    if version != _VERSION:
        raise InvalidError(f"history holds samples in format {version}, from a later Herdline than this one")
    body = memoryview(data)[_HEADER.size :]
    index = _codecs.decompress(body[:index_bytes])
    count = len(index) // 12
    planes = np.frombuffer(_codecs.decompress(body[index_bytes:]), np.uint8).reshape(2 * channels, count)
    return Records(
        np.frombuffer(index, "<i4", count, 8 * count),
        np.frombuffer(index, "<i8", count).cumsum(),
        np.ascontiguousarray(planes.T).view("<i2"),
    )
