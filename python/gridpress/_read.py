"""Reads an h5py dataset on all cores."""

from contextlib import nullcontext
from typing import Any

from ._blocks import usable_cores
from ._library import thread_count
from ._selection import select


def read(dataset: Any, selection: Any = ..., threads: int | None = None) -> Any:
    """Returns `dataset[selection]` of an h5py Dataset, decoding its chunks on `threads` threads (default: all).

    Integers, slices, and sorted lists or masks of one axis are read that way. h5py itself reads any other selection,
    and any dataset that does not use gridpress.
    """
    # h5py is optional, and `from gridpress import *` must work without it.
    import h5py

    from ._chunk_reader import ChunkReader, Storage

    if not isinstance(dataset, h5py.Dataset):
        raise TypeError(f"expected an h5py Dataset, not {type(dataset).__name__}")
    threads = usable_cores() if threads is None else thread_count(threads)
    storage = Storage.of(dataset)
    selected = select(selection, dataset.shape) if storage else None
    if storage is None or selected is None:
        return dataset[selection]
    return ChunkReader(dataset, storage, selected, nullcontext()).read(threads)[()]
