"""VirtualiZarr's HDFParser knows only the filters of hdf5plugin, and has no way to add one."""

import functools
from types import ModuleType
from typing import Any


def teach_filter(hdf: ModuleType) -> None:
    """Makes virtualizarr.parsers.hdf.hdf describe datasets that use gridpress. It treats all others as before."""
    try:
        codecs_of = hdf.codecs_from_dataset
    except AttributeError:  # An error here would break `import virtualizarr`.
        return

    @functools.wraps(codecs_of)
    def codecs_with_ours(dataset: Any) -> Any:
        from .._references import codecs_for

        return codecs_for(dataset) or codecs_of(dataset)

    vars(hdf)["codecs_from_dataset"] = codecs_with_ours
