"""The compressed points of a LAZ file: chunks that are coded apart, and a table of them at the end."""

import io
import struct
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate
from typing import BinaryIO

import laspy
import lazrs
import numpy as np

WRITTEN_CHUNK_POINTS = 50_000
MOST_CHUNK_BYTES = 2**26
"""A file with larger chunks is decoded as one stream."""
POINTER = struct.Struct("<q")  # before the first chunk: where the table is
LAYERS = {6: 9, 7: 10, 8: 11, 9: 10, 10: 12}  # in a chunk, by point format
CHUNK_SIZE, CHUNK_SIZE_AT = struct.Struct("<I"), 12  # in LASzip's record
ITEM, ITEMS_AT, WAVE_PACKET = struct.Struct("<HHH"), 34, 9  # there too: type, size, version
EMPTY_BYTES = 200
"""No writer leaves more than this for a file without points."""


class Chunks:
    """The chunks of an open file, checked as far as lazrs trusts them."""

    def __init__(self, file: BinaryIO, header: laspy.LasHeader, size: int) -> None:
        self._header, self._packing = header, lazrs.LazVlr(header.vlrs.get("LasZipVlr")[0].record_data)
        self._record_size = header.point_format.size
        if self._packing.item_size() != self._record_size:
            raise ValueError("its header and its compression differ in the size of a point")
        self._table: list[tuple[int, int]] = []  # points, bytes
        start = file.seek(header.offset_to_point_data) + POINTER.size
        with suppress(lazrs.LazrsError):
            self._table = [entry for entry in lazrs.read_chunk_table(file, self._packing) if all(entry)]
        self._rows = [0, *accumulate(points for points, _ in self._table)]
        self._starts = list(accumulate((length for _, length in self._table), initial=start))
        if self._starts[-1] > size:
            raise EOFError("a compressed chunk claims more bytes than it holds")
        if self._table and self._rows[-1] < header.point_count:
            raise EOFError(f"its header claims {header.point_count:,} points, but it holds fewer")
        largest = max((min(points, header.point_count) for points, _ in self._table), default=None)
        self.seekable = largest is not None and largest * self._record_size <= MOST_CHUNK_BYTES

    def decode(self, file: BinaryIO, start: int, stop: int, layers: laspy.DecompressionSelection) -> np.ndarray:
        """uint8 [n, size]: these rows of a seekable file."""
        first, last = bisect_right(self._rows, start) - 1, bisect_left(self._rows, stop)
        table = self._table[first:last]
        table[-1] = stop - self._rows[last - 1], table[-1][1]
        return self._decode(self._read(file, first, last), table, layers)[start - self._rows[first] :]

    def stream(self, file: BinaryIO, step: int) -> Iterator[np.ndarray]:
        """All rows of any file, `step` at a time."""
        for number in range(len(self._table)):
            self._stated_points(file, number)
        file.seek(self._header.offset_to_point_data)
        decompressor = lazrs.LasZipDecompressor(file, self._packing.record_data())
        for start in range(0, self._header.point_count, step):
            records = np.empty((min(step, self._header.point_count - start), self._record_size), np.uint8)
            decompressor.decompress_many(records.reshape(-1))
            yield records

    def hold_more(self, file: BinaryIO) -> bool:
        """Whether there are points past those that the header counts."""
        if not self._table:
            return False
        last, counted = len(self._table) - 1, self._header.point_count - self._rows[-2]
        if counted <= 0 or self._packing.uses_variable_size_chunks():
            return counted < self._table[-1][0]
        if (stated := self._stated_points(file, last)) is not None:
            return counted < stated
        if not self.seekable:
            return False
        # Older chunks do not count their points. But decoding all of them takes the very last byte.
        data, everything = self._read(file, last, last + 1), laspy.DecompressionSelection.all()
        with suppress(lazrs.LazrsError):
            self._decode(data[:-1], [(counted, len(data) - 1)], everything)
            self._decode(data, [(counted + 1, len(data))], everything)
            return True
        return False

    def _read(self, file: BinaryIO, first: int, last: int) -> bytes:
        for number in range(first, last):
            self._stated_points(file, number)
        file.seek(self._starts[first])
        return file.read(self._starts[last] - self._starts[first])

    def _stated_points(self, file: BinaryIO, number: int) -> int | None:
        """From point format 6 on, a chunk's first point is followed by its count and the sizes of its layers."""
        point_format = self._header.point_format
        if point_format.id not in LAYERS:
            return None
        file.seek(self._starts[number] + self._record_size)
        numbers = np.frombuffer(file.read(4 * (1 + LAYERS[point_format.id] + point_format.num_extra_bytes)), "<u4")
        if numbers[1:].sum() > self._table[number][1]:
            raise ValueError("a compressed chunk claims more bytes than it holds")
        if numbers[0] < min(self._table[number][0], self._header.point_count - self._rows[number]):
            raise EOFError(f"its header claims {self._header.point_count:,} points, but it holds fewer")
        return int(numbers[0])

    def _decode(self, data: bytes, table: list[tuple[int, int]], layers: laspy.DecompressionSelection) -> np.ndarray:
        records = np.zeros((sum(points for points, _ in table), self._record_size), np.uint8)
        packing = self._packing.record_data()
        lazrs.decompress_points_with_chunk_table(data, packing, records.reshape(-1), table, layers.to_lazrs())
        return records


def packing_for(point_format: int, extra_bytes: int) -> lazrs.LazVlr:
    """How to compress such points so that LASzip reads them too."""
    record = bytearray(lazrs.LazVlr.new_for_compression(point_format, extra_bytes).record_data())
    CHUNK_SIZE.pack_into(record, CHUNK_SIZE_AT, WRITTEN_CHUNK_POINTS)
    for at in range(ITEMS_AT, len(record), ITEM.size):
        kind, size, _ = ITEM.unpack_from(record, at)
        if kind == WAVE_PACKET:  # it has one coding, which lazrs calls version 2 and LASzip knows only as 1
            ITEM.pack_into(record, at, kind, size, 1)
    return lazrs.LazVlr(record)


def compress(records: np.ndarray, packing: lazrs.LazVlr) -> tuple[np.ndarray, list[int]]:
    """The chunks end to end, and the length of each."""
    stream = lazrs.compress_points(packing, records.reshape(-1), True)
    lengths = [length for _, length in lazrs.read_chunk_table(io.BytesIO(stream), packing)]
    return np.frombuffer(stream, np.uint8, sum(lengths), POINTER.size), lengths


def write_table(out: BinaryIO, pointer_at: int, lengths: list[int], packing: lazrs.LazVlr) -> None:
    """After the last chunk. lazrs writes to memory, since it would not pass on the error of a full disk."""
    table, table_at = io.BytesIO(), out.tell()
    lazrs.write_chunk_table(table, [(packing.chunk_size(), length) for length in lengths], packing)
    out.write(table.getvalue())
    out.seek(pointer_at)
    out.write(POINTER.pack(table_at))
