"""Tells the names of Zarr stores from those of files, without importing Zarr. The command has the same rules."""

from pathlib import Path, PurePosixPath

# The keys that make a prefix an array or a group.
NODE_KEYS = ("zarr.json", ".zarray", ".zgroup")

_FILE_ENDINGS = (".nc", ".nc4", ".h5", ".hdf5")


def is_url(name: str) -> bool:
    return "://" in name


def is_store(name: str) -> bool:
    """Reports whether a local path is a store, or is named like one and is no file."""
    path = Path(name)
    return any((path / key).is_file() for key in NODE_KEYS) or (has_zarr_ending(name) and not path.is_file())


def has_zarr_ending(name: str) -> bool:
    return PurePosixPath(name).suffix.lower() == ".zarr"


def has_file_ending(name: str) -> bool:
    """The output that is made from a store is a store too, unless it is named as a netCDF file."""
    return PurePosixPath(name).suffix.lower() in _FILE_ENDINGS
