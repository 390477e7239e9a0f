"""info."""

from math import prod

from .._arrays import detect_lattice
from .._stores.target import codec_name, codecs_of
from ..lossy import REQUIREMENT_ATTRIBUTE
from . import sources
from .estimate import spread_regions
from .hierarchy import Array, Usage, usage
from .options import Options
from .results import Result, stored_bytes


def info(name: str, options: Options) -> Result:
    """Describes a store, reading one chunk of each array."""
    store = sources.open_store(name, options)
    usages = {path: usage(array) for path, array in store.arrays.items()}
    return {
        "path": name,
        "format": f"Zarr format {store.zarr_format}",
        "bytes": stored_bytes(store, usages),
        "variables": [_describe(array, usages[path]) for path, array in store.arrays.items()],
    }


def _describe(array: Array, used: Usage | None) -> Result:
    size = 0 if used is None else used.bytes
    codecs = [codec_name(codec) for codec in codecs_of(array.stored)]
    lattice = None
    if array.ndim and array.nbytes and array.dtype.kind == "f" and array.dtype.itemsize >= 4:
        lattice = detect_lattice(array[spread_regions(array.shape, array.chunks, 1)[0]])
    return {
        "name": array.name,
        "type": array.dtype.name,
        "dimensions": list(array.dims),
        "shape": list(array.shape),
        "chunks": list(array.chunks),
        "bytes": array.nbytes,
        "stored_bytes": size,
        "ratio": array.nbytes / size if size else 0,
        "bits_per_value": 8 * size / max(prod(array.shape), 1),
        "filters": codecs,
        "method": "+".join(codec for codec in codecs if codec != "bytes") or "none",
        "lattice": lattice and lattice._asdict(),
        "requirement": array.attrs.get(REQUIREMENT_ATTRIBUTE, ""),
    }
