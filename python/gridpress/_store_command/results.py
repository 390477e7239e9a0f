"""Results, in the form that the command prints under `--json`."""

from collections.abc import Mapping
from typing import Any

from ..lossy import REQUIREMENT_ATTRIBUTE
from .hierarchy import Array, Hierarchy, Usage

Result = dict[str, Any]


def summary(
    source: str, output: str, status: str, input_bytes: int, output_bytes: int, variables: list[Result]
) -> Result:
    return {
        "input": source,
        "output": output,
        "status": status,
        "input_bytes": input_bytes,
        "output_bytes": output_bytes,
        "ratio": input_bytes / output_bytes if output_bytes else 0,
        "variables": variables,
    }


def variable_result(array: Array, stored_bytes: int, report: Result | None = None) -> Result:
    result = {"name": array.name, "chunks": list(array.stored.chunks), "bytes": array.nbytes}
    if report is not None:
        result |= report | {"requirement": array.attrs[REQUIREMENT_ATTRIBUTE]}
    return result | {"stored_bytes": stored_bytes}


def stored_bytes(hierarchy: Hierarchy, usages: Mapping[str, Usage | None]) -> int:
    """Returns the size of the files or the store. An array in a store that cannot be listed counts as its values."""
    if hierarchy.file_bytes is not None:
        return hierarchy.file_bytes
    sizes = [hierarchy.arrays[path].nbytes if found is None else found.bytes for path, found in usages.items()]
    return sum(map(len, hierarchy.metadata().values())) + sum(sizes)
