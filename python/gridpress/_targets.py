"""The arrays that finished chunks go to, and those of them that are HDF5 datasets."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._blocks import Region, Shape
from ._drafts import writer_turn
from ._errors import ArgumentError
from ._filter import FILTER_ID, LEVELS
from ._library import number_type

Streams = list[tuple[Shape, bytes]]  # each with its chunk's origin


class Target(ABC):
    """A chunked array."""

    dtype: np.dtype[Any]
    shape: Shape
    chunks: Shape  # what one stream holds
    shards: Shape  # what one writer must have to itself: a shard, or else a chunk
    fill: Any  # what the host pads edge chunks with
    uses_gridpress: bool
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
        self._dataset = dataset
        self._lock = lock
        self.dtype = dataset.dtype
        self.shape = dataset.shape
        self.chunks = self.shards = dataset.chunks
        self.fill = dataset.fillvalue
        self.uses_gridpress = bool(ours)
        self.level = LEVELS[ours[0][0] if ours and ours[0] else 0]
        self.takes_streams = (
            len(filters) == len(ours) == 1 and number_type(self.dtype) is not None and is_stored_as_is(dataset)
        )

    @contextmanager
    def _open(self) -> Iterator[Any]:
        with self._lock:
            yield self._dataset

    def put(self, streams: Streams) -> None:
        with self._open() as dataset:
            for origin, stream in streams:
                dataset.id.write_direct_chunk(origin, stream)

    def assign(self, region: Region, values: NDArray[Any]) -> None:
        with self._open() as dataset:
            dataset[region] = values


class Hdf5FileTarget(Hdf5Target):
    """A dataset in a file that each writer opens in its turn. It can be sent to other processes.

    `published` is the name that the file will have by then, if other calls may write to it under that name.
    """

    def __init__(self, dataset: Any, lock: Any, published: Path | None = None) -> None:
        super().__init__(dataset, lock)
        self._path = published or Path(dataset.file.filename).resolve()
        self._is_shared = published is not None
        self._name = dataset.name
        del self._dataset

    @contextmanager
    def _open(self) -> Iterator[Any]:
        import h5py

        turn = writer_turn(self._path) if self._is_shared else nullcontext()
        with turn, self._lock, h5py.File(self._path, "r+") as file:
            yield file[self._name]
