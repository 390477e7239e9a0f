"""Rewrites the blocks of one array, and proves each before it counts as done."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import lossy
from .._arrays import decode
from .._blocks import Region, Shape, moved, origin_of, regions
from .._errors import DamagedError, Error
from .._stores.target import ZarrTarget
from .._write import BlockWriter, encode_chunk
from .hierarchy import Array


@dataclass(frozen=True)
class Recoding:
    """A function for a Job. For a lossy array it returns the tallies of the block's errors."""

    source: Array
    target: Array
    loss: lossy.Variable | None
    resumes: bool  # whether an earlier run may have written the block
    reads_back: bool  # whether the proof goes through the store, and not only through the codec

    @cached_property
    def _writer(self) -> ZarrTarget:
        return ZarrTarget(self.target.stored)

    def __call__(self, region: Region) -> list[Any]:
        values = self.source[region].astype(self.target.dtype, copy=False)
        origin = origin_of(region)
        if self.resumes:
            tallies = self._already_written(values, region)
            if tallies is not None:
                return tallies
        if self._writer.takes_streams:
            tallies = self._write_streams(values, origin)
            if not self.reads_back:
                return tallies
        elif not self._needs_no_chunk(values):
            BlockWriter(self._writer, np.asarray, self.loss)(values, origin)
        return self._prove(values, self.target[region], origin)

    def _already_written(self, values: NDArray[Any], region: Region) -> list[Any] | None:
        """Believes nothing about a draft but what it holds: the source may have changed, or the machine crashed."""
        try:
            tallies = self._prove(values, self.target[region], origin_of(region))
        except Error:
            return None
        if self.loss is None:
            return tallies
        # Where a requirement is on a mean, chunks that were never written could pass as fill values.
        return tallies if self._writer.has_chunks(region) and self.loss.report(tallies)["ok"] else None

    def _write_streams(self, values: NDArray[Any], block_origin: Shape) -> list[Any]:
        streams = []
        tallies = []
        for region in regions(values.shape, self._writer.chunks):
            chunk = values[region]
            origin = moved(block_origin, origin_of(region))
            if self._needs_no_chunk(chunk):
                tallies += self._prove(chunk, chunk, origin)
                continue
            stream = encode_chunk(self._writer, self.loss, chunk, origin)
            decoded = decode(stream).view(chunk.dtype)[tuple(map(slice, chunk.shape))]
            tallies += self._prove(chunk, decoded, origin)
            streams.append((origin, stream))
        self._writer.put(streams)
        return tallies

    def _needs_no_chunk(self, values: NDArray[Any]) -> bool:
        """Chunks that the source lacks stay absent, unless an earlier run may have left others in their place."""
        fill = self.target.stored.fill_value
        if fill is None or self.resumes:
            return False
        fill_bits = bits(np.asarray(fill, values.dtype))
        return bool(bits(values).flat[0] == fill_bits and (bits(values) == fill_bits).all())

    def _prove(self, values: NDArray[Any], decoded: NDArray[Any], origin: Shape) -> list[Any]:
        if self.loss is not None:
            return [self.loss.tally(values, decoded, origin)]
        if not np.array_equal(bits(values), bits(decoded.astype(values.dtype, copy=False))):
            raise DamagedError(f"{self.source.name}: the values from {origin} do not come back as they were written")
        return []


def bits(values: NDArray[Any]) -> NDArray[Any]:
    """Returns a view in which values are equal only if all their bits are."""
    return values.view(f"u{values.itemsize}" if values.itemsize in (1, 2, 4, 8) else f"V{values.itemsize}")
