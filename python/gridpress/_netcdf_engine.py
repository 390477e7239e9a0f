"""engine="gridpress" on netCDF and HDF5 files.

xarray's netcdf4 store describes the file, so the datasets are the same as that engine's. Only the reading of values
differs: h5py opens the file too, and gives the stored chunks, which are then decoded outside xarray's lock.
"""

import os
import threading
from collections.abc import Iterator
from math import prod
from pathlib import Path, PurePosixPath
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray
from xarray import Dataset, DataTree, Variable
from xarray.backends import (
    AbstractDataStore,
    BackendArray,
    BackendEntrypoint,
    CachingFileManager,
    H5netcdfBackendEntrypoint,
    NetCDF4BackendEntrypoint,
    NetCDF4DataStore,
    StoreBackendEntrypoint,
)

from ._blocks import usable_cores
from ._chunk_reader import ChunkReader, Storage
from ._compat.xarray import indexing
from ._library import thread_count
from ._selection import Selection, select

# netCDF's chunk cache holds at least this many bytes of each variable.
_CACHE_BYTES = 1 << 24
# netCDF puts this before the name of a variable that shares it with a dimension but is not its coordinate.
_NON_COORDINATE = "_nc4_non_coord_"


def backend_for(source: Any, options: dict[str, Any]) -> tuple[BackendEntrypoint, dict[str, Any]]:
    """Returns the backend for a netCDF or HDF5 source, and its options. Only a local HDF5 file is read in parallel."""
    if isinstance(source, str | os.PathLike) and h5py.is_hdf5(os.path.expanduser(source)):  # noqa: PTH111
        return LocalFileBackend(), options
    options = {name: value for name, value in options.items() if name != "threads"}
    return H5netcdfBackendEntrypoint() if hasattr(source, "read") else NetCDF4BackendEntrypoint(), options


class LocalFileBackend(BackendEntrypoint):
    """Opens a local HDF5 file. Beside xarray's options for decoding, it takes those of _Store.open."""

    def open_dataset(self, filename_or_obj: Any, **options: Any) -> Dataset:
        store, decoding = _Store.open(filename_or_obj, **options)
        try:
            return StoreBackendEntrypoint().open_dataset(store, **decoding)
        except BaseException:
            store.close()
            raise

    def open_groups_as_dict(self, filename_or_obj: Any, **options: Any) -> dict[str, Dataset]:
        top, decoding = _Store.open(filename_or_obj, **options)
        # xarray names groups from the root, or else from the group that was asked for.
        start = PurePosixPath("." if options.get("group") else "/")
        try:
            return {path: StoreBackendEntrypoint().open_dataset(store, **decoding) for path, store in top.walk(start)}
        except BaseException:
            top.close()
            raise

    def open_datatree(self, filename_or_obj: Any, **options: Any) -> DataTree:
        groups = self.open_groups_as_dict(filename_or_obj, **options)
        # All groups share one file, which any of them closes.
        close = next(iter(groups.values())).close
        try:
            tree = DataTree.from_dict(groups)
        except BaseException:
            close()
            raise
        for path, dataset in groups.items():
            tree[path].set_close(dataset.close)
        return tree


class _Store(AbstractDataStore):
    """One group of a file that netCDF4 and h5py both have open."""

    def __init__(self, netcdf: NetCDF4DataStore, hdf5: CachingFileManager[Any], threads: int | None) -> None:
        self.netcdf = netcdf
        self.hdf5 = hdf5
        self.threads = threads
        self.group = netcdf.ds.path

    @classmethod
    def open(
        cls,
        path: Any,
        group: str | None = None,
        threads: int | None = None,
        lock: Any = None,
        auto_complex: bool | None = None,
        **others: Any,
    ) -> tuple["_Store", dict[str, Any]]:
        """Returns the store, and the options that are not its own."""
        threads = None if threads is None else thread_count(threads)
        path = os.path.abspath(Path(path).expanduser())  # noqa: PTH100  # As xarray does, this keeps symbolic links.
        netcdf = NetCDF4DataStore.open(path, group=group, lock=lock, auto_complex=auto_complex)
        # The two share a lock, because under conda they also share one HDF5 library.
        hdf5 = CachingFileManager(h5py.File, path, mode="r", lock=netcdf.lock)
        # Opening it now keeps both on the same file, should its name later be given to another.
        hdf5.acquire()
        return cls(netcdf, hdf5, threads), others

    def walk(self, path: PurePosixPath) -> Iterator[tuple[str, "_Store"]]:
        """Yields this group under that path, and then all groups below it."""
        yield str(path), self
        for name in self.netcdf.ds.groups:
            yield from _Store(self.netcdf.get_child_store(name), self.hdf5, self.threads).walk(path / name)

    def get_variables(self) -> dict[str, Variable]:
        return {name: self._in_parallel(name, variable) for name, variable in self.netcdf.get_variables().items()}

    def _in_parallel(self, name: str, variable: Variable) -> Variable:
        if not variable.encoding.get("chunksizes") or variable.dtype.kind not in "iuf":
            return variable
        values = indexing.LazilyIndexedArray(_Array(self, name, variable))
        return Variable(variable.dims, values, variable.attrs, variable.encoding)

    def get_attrs(self) -> Any:
        return self.netcdf.get_attrs()

    def get_encoding(self) -> Any:
        return self.netcdf.get_encoding()

    def close(self) -> None:
        self.hdf5.close()
        self.netcdf.close()


class _Array(BackendArray):
    """A chunked variable. What cannot be read in parallel, or would gain nothing by it, is left to netCDF."""

    def __init__(self, store: _Store, name: str, through_netcdf: Variable) -> None:
        self.shape = through_netcdf.shape
        self.dtype = through_netcdf.dtype
        self._store = store
        self._name = name
        self._chunks = through_netcdf.encoding["chunksizes"]
        self._through_netcdf = through_netcdf

    def __getitem__(self, key: indexing.ExplicitIndexer) -> Any:
        return indexing.explicit_indexing_adapter(key, self.shape, indexing.IndexingSupport.OUTER, self._read)

    def _read(self, key: tuple[Any, ...]) -> NDArray[Any]:
        selection = select(key, self.shape)
        if selection and not self._is_for_the_cache(selection):
            with self._store.hdf5.acquire_context() as file:
                reader = self._reader(file, selection)
                if reader:
                    return reader.read(self._threads()).astype(self.dtype, copy=False)
        return self._through_netcdf[key].values

    def _is_for_the_cache(self, selection: Selection) -> bool:
        """A loop over small parts of the same chunks decodes each once through netCDF, which has a cache."""
        decoded = prod(map(len, selection.chunk_starts(self._chunks))) * prod(self._chunks)
        return 2 * prod(selection.shape) <= decoded <= _CACHE_BYTES // self.dtype.itemsize

    def _reader(self, file: Any, selection: Selection) -> ChunkReader | None:
        lock = self._store.netcdf.lock
        with lock:
            group = file[self._store.group]
            dataset = group.get(_NON_COORDINATE + self._name, group.get(self._name))
            # Along an unlimited dimension, netCDF extends a variable with fill values to the longest one's length.
            if not isinstance(dataset, h5py.Dataset) or dataset.shape != self.shape:
                return None
            storage = Storage.of(dataset)
        if storage is None or not np.can_cast(storage.dtype, self.dtype, "equiv"):
            return None
        return ChunkReader(dataset, storage, selection, lock)

    def _threads(self) -> int:
        """Dask reads from threads of its own, and has already shared out the cores among them."""
        if self._store.threads:
            return self._store.threads
        return usable_cores() if threading.current_thread() is threading.main_thread() else 1
