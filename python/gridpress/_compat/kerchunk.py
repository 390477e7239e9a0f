"""kerchunk has a fixed list of HDF5 filters, and no way to add to it."""

import functools
from types import ModuleType
from typing import Any


def teach_filter(hdf: ModuleType) -> None:
    """Makes kerchunk.hdf describe datasets that use gridpress. It treats all others as before."""
    try:
        codecs_of = hdf.SingleHdf5ToZarr._decode_filters
        chunks_of = hdf.SingleHdf5ToZarr._storage_info_and_adj_filters
    except AttributeError:  # An error here would break `import kerchunk.hdf`.
        return

    @functools.wraps(codecs_of)
    def codecs_with_ours(translator: Any, dataset: Any) -> Any:
        from .._references import codecs_for

        return codecs_for(dataset) or codecs_of(translator, dataset)

    @functools.wraps(chunks_of)
    def whole_chunks(translator: Any, dataset: Any, *args: Any, **kwargs: Any) -> Any:
        """kerchunk goes on to cut a checksum from each chunk's end, even where that is inside the compressed data."""
        from .._chunks import FLETCHER32_BYTES
        from .._references import codecs_for

        chunks = chunks_of(translator, dataset, *args, **kwargs)
        if dataset.fletcher32 and codecs_for(dataset):
            for chunk in chunks.values():
                if "size" in chunk:
                    chunk["size"] += FLETCHER32_BYTES
        return chunks

    hdf.SingleHdf5ToZarr._decode_filters = codecs_with_ours
    hdf.SingleHdf5ToZarr._storage_info_and_adj_filters = whole_chunks
