"""A bound on what a sender's compressed batches unpack to.

kafka-python has none, and a broker may pass them on as they came: a megabyte could then fill the memory.
"""

import gzip
import io
from collections.abc import Callable
from typing import IO, Any

import lz4.frame
import zstandard
from kafka.codec import snappy_decode
from kafka.consumer.fetcher import Fetcher
from kafka.record.default_records import DefaultRecord, DefaultRecordBatch

from herdline.broker.topics import RECORD_BYTES_MAX


class Oversized(bytes):
    """The value of the one empty message that stands for a batch which unpacks to too much."""


_READERS: dict[int, Callable[[bytes], IO[bytes] | gzip.GzipFile]] = {
    DefaultRecordBatch.CODEC_GZIP: lambda data: gzip.GzipFile(fileobj=io.BytesIO(data)),
    DefaultRecordBatch.CODEC_LZ4: lambda data: lz4.frame.open(io.BytesIO(data)),
    DefaultRecordBatch.CODEC_ZSTD: lambda data: zstandard.ZstdDecompressor().stream_reader(
        data, read_across_frames=True
    ),
    # Snappy's format cannot pack more than about 21 to 1.
    DefaultRecordBatch.CODEC_SNAPPY: lambda data: io.BytesIO(snappy_decode(data)),
}


class BoundedRecords(Fetcher.PartitionRecords):
    """kafka-python's reader of what one fetch brought from one partition, with the bound."""

    def __init__(self, fetch_offset: int, part: Any, records: Any, **options: Any) -> None:
        super().__init__(fetch_offset, part, _Batches(records), **options)


class _Batches:
    """Ends early once it has unpacked as much as one batch may hold. The next fetch brings the rest again."""

    def __init__(self, records: Any) -> None:
        self._records = records
        self._last: _Compressed | None = None
        self._unpacked_bytes = 0

    def next_batch(self) -> Any:
        if self._last is not None:
            self._unpacked_bytes, self._last = self._unpacked_bytes + self._last.unpacked_bytes, None
        if self._unpacked_bytes >= RECORD_BYTES_MAX:
            return None
        batch = self._records.next_batch()
        if isinstance(batch, DefaultRecordBatch) and batch.compression_type:
            batch = self._last = _Compressed(batch._buffer)
        return batch


class _Compressed(DefaultRecordBatch):
    unpacked_bytes = 0

    def __iter__(self) -> Any:
        packed = bytes(self._buffer[self.HEADER_STRUCT.size :])
        with _READERS[self.compression_type](packed) as reader:
            data = reader.read(RECORD_BYTES_MAX + 1)
        self.unpacked_bytes = len(data)
        if len(data) > RECORD_BYTES_MAX:
            stamp = self.max_timestamp, self.timestamp_type
            return iter([DefaultRecord(0, self.last_offset, *stamp, None, Oversized(), [])])
        self._buffer: bytearray = bytearray(data)
        self._pos, self._decompressed = 0, True
        return self
