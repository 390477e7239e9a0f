"""The arrays that finished chunks go to: an HDF5 dataset or a Zarr array."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._blocks import Region, Shape
from ._errors import ArgumentError
from ._filter import FILTER_ID, LEVELS
from ._library import number_type

Streams = list[tuple[Shape, bytes]]  # each with its chunk's origin


class Target(ABC):
    """A chunked array that is compressed with gridpress."""

    dtype: np.dtype[Any]
    shape: Shape
    chunks: Shape  # what one writer must have to itself
    fill: Any  # what the host pads edge chunks with
    level: str
    takes_streams: bool  # whether a stored chunk is just a stream, with no other codec around it

    @abstractmethod
    def put(self, streams: Streams) -> None:
        """Stores whole chunks as they are."""

    @abstractmethod
    def assign(self, region: Region, values: NDArray[Any]) -> None:
        """Stores values through the host's own pipeline."""


class Hdf5Target(Target):
    """An open h5py Dataset. Whatever else may call the same HDF5 library meanwhile must hold `lock`."""

    def __init__(self, dataset: Any, lock: Any) -> None:
        from ._compat.h5py import is_stored_as_is

        if dataset.file.driver == "mpio":
            raise ArgumentError(
                f"{dataset.name} is open through MPI, where HDF5 filters only collective writes: "
                "assign each rank's part inside `with dataset.collective:`"
            )
        creation = dataset.id.get_create_plist()
        filters = [creation.get_filter(i) for i in range(creation.get_nfilters())]
        ours = [parameters for number, _, parameters, _ in filters if number == FILTER_ID]
        if not ours:
            raise ArgumentError(f"{dataset.name} does not use gridpress: create it with **gridpress.hdf5()")
        self._dataset, self._lock = dataset, lock
        self.dtype, self.shape, self.chunks, self.fill = dataset.dtype, dataset.shape, dataset.chunks, dataset.fillvalue
        self.level = LEVELS[ours[0][0] if ours[0] else 0]
        self.takes_streams = len(filters) == 1 and number_type(self.dtype) is not None and is_stored_as_is(dataset)

    @contextmanager
    def _open(self) -> Iterator[Any]:
        yield self._dataset

    def put(self, streams: Streams) -> None:
        with self._lock, self._open() as dataset:
            for origin, stream in streams:
                dataset.id.write_direct_chunk(origin, stream)

    def assign(self, region: Region, values: NDArray[Any]) -> None:
        with self._lock, self._open() as dataset:
            dataset[region] = values


class Hdf5FileTarget(Hdf5Target):
    """A dataset in a file that each writer opens in its turn. It can be sent to other processes."""

    def __init__(self, dataset: Any, lock: Any) -> None:
        super().__init__(dataset, lock)
        self._path, self._name = Path(dataset.file.filename).resolve(), dataset.name
        del self._dataset

    @contextmanager
    def _open(self) -> Iterator[Any]:
        import h5py

        with h5py.File(self._path, "r+") as file:
            yield file[self._name]


class ZarrTarget(Target):
    """A Zarr array of format 2 or 3."""

    def __init__(self, array: Any) -> None:
        from zarr import Array, AsyncArray

        from . import numcodecs, zarr

        codecs = [*array.filters, *filter(None, [array.serializer]), *array.compressors]
        ours = [codec for codec in codecs if isinstance(codec, zarr.Gridpress | numcodecs.Gridpress)]
        if not ours:
            raise ArgumentError(f"{array.name} does not use gridpress: create it with a Gridpress codec")
        # Zarr would leave out a chunk of any NaN where the fill value is NaN, and of zeros where there is none.
        self._array: Any = Array(AsyncArray(array.metadata, array.store_path, {"write_empty_chunks": True}))
        self.dtype, self.shape, self.chunks = array.dtype, array.shape, array.shards or array.chunks
        self.fill = 0 if array.fill_value is None else array.fill_value
        self.level = ours[0].level
        self.takes_streams = (
            len(codecs) == 1
            and array.shards is None
            and number_type(self.dtype) is not None
            and getattr(array.metadata, "order", "C") == "C"
        )

    def put(self, streams: Streams) -> None:
        from zarr.core.buffer.cpu import Buffer
        from zarr.core.sync import sync

        def path(origin: Shape) -> Any:
            index = tuple(start // n for start, n in zip(origin, self.chunks, strict=True))
            return self._array.store_path / self._array.metadata.encode_chunk_key(index)

        async def store(chunks: list[tuple[Any, Buffer]]) -> None:
            await asyncio.gather(*(key.set(value) for key, value in chunks))

        sync(store([(path(origin), Buffer.from_bytes(stream)) for origin, stream in streams]))

    def assign(self, region: Region, values: NDArray[Any]) -> None:
        self._array[region] = values
