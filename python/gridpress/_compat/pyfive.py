"""pyfive has a fixed list of HDF5 filters, and no way to add to it."""

from types import ModuleType
from typing import Any

from .._filter import FILTER_ID


def teach_filter(btree: ModuleType) -> None:
    """Makes pyfive decode gridpress's filter. It still undoes the filters before and after that one itself."""
    try:
        undo = btree.BTreeV1RawDataChunks._filter_chunk
    except AttributeError:  # An error here would break `import pyfive`.
        return

    def undo_with_ours(chunk: Any, skipped: int, pipeline: list[dict[str, Any]], itemsize: int) -> Any:
        from .._chunks import unfilter

        # Each bit of `skipped` stands for a filter that the chunk did not pass through.
        for place in reversed(range(len(pipeline))):
            if skipped >> place & 1:
                continue
            if pipeline[place]["filter_id"] == FILTER_ID:
                chunk = unfilter(chunk).tobytes()
            else:
                chunk = undo(chunk, 0, [pipeline[place]], itemsize)
        return chunk

    btree.BTreeV1RawDataChunks._filter_chunk = staticmethod(undo_with_ours)
