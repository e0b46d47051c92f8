"""LAS and LAZ, copied byte for byte.

laspy's own writer rebuilds the header and the records that it knows, drops waveforms, and refuses LAS 1.0 and COPC.
"""

import struct
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

import laspy
import lazrs
import numpy as np

from pointrank.data.io.chunk import CHUNK_POINTS
from pointrank.data.io.crs import stated_units
from pointrank.data.io.edit import CONFIDENCE, Edit, Labels, confidence_name
from pointrank.data.io.las import CHUNK_BYTES
from pointrank.data.io.laz import packing_for
from pointrank.data.io.units import ASSUMED_METRES, Frame
from pointrank.errors import InputError, PointrankError

# From the LAS 1.4 specification. The first three are fields of the header, with their positions.
LAYOUT, LAYOUT_AT = struct.Struct("<HIIBH"), 94  # header size, first point, VLRs, point format, point size
WAVEFORMS, WAVEFORMS_AT = struct.Struct("<Q"), 227
EVLRS, EVLRS_AT = struct.Struct("<QI"), 235  # start, count
VLR_HEAD, EVLR_HEAD = struct.Struct("<H16sHH32s"), struct.Struct("<H16sHQ32s")
DIMENSION = struct.Struct("<2xBB32s124x32s")  # type, options, name, description
TYPE_SIZES, UNTYPED, BYTE, FLOAT = (1, 1, 2, 2, 4, 4, 8, 8, 4, 8), 0, 1, 9
COMPRESSED = 0x80
CHANNEL_AT, CHANNEL_BITS = 15, 0x30
OURS = b"pointrank: probability of class"
EXTRA_BYTES, LASZIP, COPC = (b"LASF_Spec", 4), (b"laszip encoded", 22204), b"copc"


class _Record(NamedTuple):
    """A variable-length record of the source."""

    user: bytes
    id: int
    start: int
    stop: int


class LasWriter:
    faces, confidence = 0, CONFIDENCE

    def __init__(self, source: Path, target: Path, edit: Edit) -> None:
        self._source, self._target, self._edit = source, target, edit
        self._compress = target.suffix.lower() == ".laz"
        with laspy.open(source) as reader:
            self._header = reader.header
        point_format = self._header.point_format
        self._class_at, self._class_bits = (16, 0xFF) if point_format.id >= 6 else (15, 0x1F)
        advice = "Convert the file to point format 6 or later, which holds 255, or train with lower codes."
        advice = advice if point_format.id < 6 else "Train with lower codes."
        edit.require_room(source, f"point format {point_format.id}", self._class_bits, advice)
        self._size = self._confidence_at = point_format.size
        with source.open("rb") as file:
            self._start = self._beginning(file)
            self._tail = self._records_after_points(file)

    def write(self, out: BinaryIO, labels: Labels) -> None:
        out.write(self._start)
        if self._compress:
            self._write_compressed(out, labels)
        else:
            out.writelines(records.data for records in self._records(labels))
        self._copy_tail(out)

    def _write_compressed(self, out: BinaryIO, labels: Labels) -> None:
        try:
            compressor = lazrs.ParLasZipCompressor(out, self._laszip)
            channels: set[int] = set()
            for records in self._records(labels):
                if self._header.point_format.id >= 9:
                    channels.update(np.unique(records[:, CHANNEL_AT] & CHANNEL_BITS).tolist())
                if len(channels) > 1:  # with lazrs 0.8, their waveform fields do not come back the same
                    raise InputError(
                        f"{self._source} has waveforms from several scanner channels, which compression would alter."
                        " Classify this file by itself, with an --output that ends in .las."
                    )
                compressor.compress_many(records.reshape(-1))
            compressor.done()
        except lazrs.LazrsError as error:  # it does not pass on the system's own error
            raise PointrankError(f"{self._target} cannot be written ({error}). Check that its disk has room.") from None

    def _chunks(self) -> Iterator[laspy.ScaleAwarePointRecord]:
        try:
            with laspy.open(self._source) as reader:
                yield from reader.chunk_iterator(min(CHUNK_POINTS, CHUNK_BYTES // self._size))
        except lazrs.LazrsError as error:  # in a field that the model had no use for
            raise InputError(f"{self._source} is damaged ({error}). Download or export it again.") from None

    def _records(self, labels: Labels) -> Iterator[np.ndarray]:
        """uint8 [n, size]: the points as they are written."""
        done, to_metres = 0, Frame(*(stated_units(self._source, self._header, []) or ASSUMED_METRES)[:2]).to_metres
        for points in self._chunks():
            new = labels.between(done, done + len(points))
            withheld = new["code"] < 0
            if withheld.any() or not done:
                xyz = np.column_stack([points.x, points.y, points.z])
                to_metres(xyz[~withheld])  # the points that the reader saw first decide how degrees are projected
                new[withheld] = labels.nearest(to_metres(xyz[withheld]))
            done += len(points)
            records = points.array.view(np.uint8).reshape(len(points), -1)
            records = np.pad(records, ((0, 0), (0, self._size - records.shape[1])))
            byte = records[:, self._class_at]
            codes, confidence = self._edit.merge(byte & self._class_bits, new)
            byte[:] = byte & (0xFF ^ self._class_bits) | codes.astype(np.uint8)
            if self._edit.confidence:
                at = self._confidence_at
                records[:, at : at + 4] = confidence.astype("<f4").view(np.uint8).reshape(-1, 4)
            yield records

    def _beginning(self, file: BinaryIO) -> bytes:
        """All that comes before the points. COPC's index is left out, since the points are compressed anew."""
        raw = file.read(self._header.offset_to_point_data)
        header_size, _, count, _, _ = LAYOUT.unpack_from(raw, LAYOUT_AT)
        found = _walk(file, VLR_HEAD, header_size, count)
        padding = raw[found[-1].stop if found else header_size :]
        found = [record for record in found if record[:2] != LASZIP and record.user != COPC]
        described = [record for record in found if record[:2] == EXTRA_BYTES and self._edit.confidence]
        vlrs = [raw[record.start : record.stop] for record in found if record not in described]
        if self._edit.confidence:
            known = b"".join(raw[record.start + VLR_HEAD.size : record.stop] for record in described)
            vlrs.append(_vlr(EXTRA_BYTES, b"Extra Bytes Record", self._with_confidence(known)))
        point_format = self._header.point_format.id
        if self._compress:
            self._laszip = packing_for(point_format, self._size - self._standard_size)
            vlrs.append(_vlr(LASZIP, b"http://laszip.org", self._laszip.record_data()))
            point_format |= COMPRESSED
        start = bytearray(b"".join([raw[:header_size], *vlrs, padding]))
        LAYOUT.pack_into(start, LAYOUT_AT, header_size, len(start), len(vlrs), point_format, self._size)
        return bytes(start)

    @property
    def _standard_size(self) -> int:
        return laspy.PointFormat(self._header.point_format.id).size

    def _with_confidence(self, known: bytes) -> bytes:
        """The descriptions of the extra bytes, with a confidence among them. Sets its place and the points' size."""
        described, at, place, names = [], self._standard_size, None, []
        for start in range(0, len(known) - DIMENSION.size + 1, DIMENSION.size):
            kind, options, name, description = DIMENSION.unpack_from(known, start)
            size = options if kind == UNTYPED else TYPE_SIZES[(kind - 1) % 10] * ((kind - 1) // 10 + 1)
            if at + size > self._size:
                break
            names.append(_text(name).decode(errors="replace"))
            if (kind, _text(description)) == (FLOAT, OURS):
                place, self.confidence = at, names[-1]
            described.append(known[start : start + DIMENSION.size])
            at += size
        if place is None:
            self.confidence = confidence_name(names)
            # Bytes without a description get one each: laspy cannot read an untyped run of eight or more.
            described += [DIMENSION.pack(BYTE, 0, b"byte_%d" % byte, b"") for byte in range(at, self._size)]
            described.append(DIMENSION.pack(FLOAT, 0, self.confidence.encode(), OURS))
            place, self._size = self._size, self._size + 4
        if len(described) * DIMENSION.size >= 2**16:
            raise InputError(f"{self._source} has more extra bytes than LAS can describe. Leave out --confidence.")
        self._confidence_at = place
        return b"".join(described)

    def _records_after_points(self, file: BinaryIO) -> list[_Record]:
        header, end = self._header, self._source.stat().st_size
        found = _walk(file, EVLR_HEAD, header.start_of_first_evlr, header.number_of_evlrs)
        if found and found[-1].stop > end:
            raise EOFError("its last record reaches past its end")
        if self._edit.confidence and any(record[:2] == EXTRA_BYTES for record in found):
            raise InputError(f"{self._source} describes its extra bytes after its points. Leave out --confidence.")
        found = [record for record in found if record.user != COPC]
        waveforms = header.start_of_waveform_data_packet_record
        if header.offset_to_point_data <= waveforms < end and all(record.start != waveforms for record in found):
            found.append(_Record(b"", -1, waveforms, end))  # LAS 1.3 has this one, and does not count it
        return found

    def _copy_tail(self, out: BinaryIO) -> None:
        first, moved = out.seek(0, 2), {}
        with self._source.open("rb") as file:
            for record in self._tail:
                moved[record.start] = out.tell()
                file.seek(record.start)
                for at in range(record.start, record.stop, CHUNK_BYTES):
                    out.write(file.read(min(CHUNK_BYTES, record.stop - at)))
        if waveforms := moved.get(self._header.start_of_waveform_data_packet_record):
            out.seek(WAVEFORMS_AT)
            out.write(WAVEFORMS.pack(waveforms))
        if self._header.version.minor >= 4:
            count = sum(record.id >= 0 for record in self._tail)
            out.seek(EVLRS_AT)
            out.write(EVLRS.pack(first if count else 0, count))


def _walk(file: BinaryIO, head: struct.Struct, start: int, count: int) -> list[_Record]:
    records = []
    for _ in range(count):
        file.seek(start)
        _, user, number, length, _ = head.unpack(file.read(head.size))
        records.append(_Record(_text(user), number, start, start + head.size + length))
        start = records[-1].stop
    return records


def _vlr(kind: tuple[bytes, int], description: bytes, body: bytes) -> bytes:
    return VLR_HEAD.pack(0, *kind, len(body), description) + body


def _text(field: bytes) -> bytes:
    return field.partition(b"\0")[0]
