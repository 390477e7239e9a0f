"""verify."""

import json
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import lossy
from .._blocks import Region, origin_of
from .._compat.zarr import sync
from .._errors import DamagedError, Error
from .._library import number_type
from .._stores.target import gridpress_codec
from . import loss, sources
from .hierarchy import Array, Hierarchy, Node, usage
from .options import Options
from .recoding import bits
from .results import Result
from .workers import Job, Workers


def verify(originals: Sequence[str], compressed: str, options: Options) -> Result:
    """Compares two stores, or a store and files. With no original, it decodes every chunk of the store."""
    original = originals[0] if originals else None
    names = [compressed] if original is None else [original, compressed]
    with ExitStack() as stack:
        try:
            stores = {
                name: sources.open_store(name, options) for name in names if sources.names_a_store([name], options)
            }
        except DamagedError as error:
            return _verdict(original, compressed, [str(error)], [])
        if not stores:
            raise FileNotFoundError(f"{compressed} is no Zarr store")
        zarr_format = next(iter(stores.values())).zarr_format
        sides = [originals, [compressed]] if originals else [[compressed]]
        opened = [
            stores[side[0]]
            if sources.names_a_store(side, options)
            else sources.describe_files(side, zarr_format, "default", stack)
            for side in sides
        ]
        differences, variables = compare(None if original is None else opened[0], opened[-1], Workers(options, stack))
    return _verdict(original, compressed, differences, variables)


def _verdict(original: str | None, compressed: str, differences: list[str], variables: list[Result]) -> Result:
    verdict = {"compressed": compressed, "ok": not differences, "differences": differences, "variables": variables}
    return verdict | {"checked": 1, "skipped": 0} | ({} if original is None else {"original": original})


def compare(original: Hierarchy | None, copy: Hierarchy, workers: Workers) -> tuple[list[str], list[Result]]:
    """Returns a line for each difference, and what was found in each array."""
    needs = sources.keys_that_workers_need(copy)
    differences = _stale_metadata(copy)
    losses: dict[str, lossy.Variable] = {}
    pairs: dict[str, Array | None] = dict.fromkeys(copy.arrays)
    if original is not None:
        needs += sources.keys_that_workers_need(original)
        pairs = {path: array for path, array in original.arrays.items() if _has_same_shape(array, copy)}
        recorded = _new_requirements(original, copy)
        resolved = loss.resolve(original, {f"/{original.arrays[path].name}": recorded[path] for path in recorded}, True)
        losses = loss.survey(original, resolved, workers, needs)
        differences += _structure_differences(original, copy, losses)

    jobs = {}
    for path, first in pairs.items():
        second = copy.arrays[path]
        jobs[path] = Job(partial(_check_block, first, second, losses.get(path)), first or second, second.chunks)
    workers.expect(sum(job.array.nbytes for job in jobs.values()))
    variables = []
    for path, outcomes in workers.run(jobs, needs).items():
        problems, verdict = _judge(copy.arrays[path], outcomes, losses.get(path), is_compared=original is not None)
        differences += problems[:1]
        variables.append(verdict)
    return differences, variables


def _has_same_shape(array: Array, copy: Hierarchy) -> bool:
    return array.path in copy.arrays and copy.arrays[array.path].shape == array.shape


def _new_requirements(original: Hierarchy, copy: Hierarchy) -> dict[str, str]:
    """A requirement that the original records too was met before it was written, so the copy must be exact."""
    recorded = {}
    for path, array in original.arrays.items():
        text = copy.arrays[path].attrs.get(lossy.REQUIREMENT_ATTRIBUTE) if _has_same_shape(array, copy) else None
        if text not in (None, array.attrs.get(lossy.REQUIREMENT_ATTRIBUTE)):
            recorded[path] = str(text)
    return recorded


def _check_block(original: Array | None, copy: Array, allowed: lossy.Variable | None, region: Region) -> Any:
    """Returns an Error that says what is wrong, or a lossy block's tally, or None."""
    try:
        found = copy[region]
        if original is None:
            return None
        wanted = original[region]
    except Error as error:
        return Error(str(error))  # The original would keep the block alive, through its traceback.
    if allowed is not None:
        return allowed.tally(wanted, found.astype(wanted.dtype, copy=False), origin_of(region))
    differs = _differing(wanted, found)
    if not differs.any():
        return None
    first = np.add(np.unravel_index(differs.argmax(), differs.shape), origin_of(region)).tolist()
    return Error(f"{copy.name}: the values differ, first at {first}")


def _differing(wanted: NDArray[Any], found: NDArray[Any]) -> NDArray[np.bool_]:
    """Numbers are compared bit for bit. Text may have another type in a file than in a store."""
    if wanted.dtype.str[1:] == found.dtype.str[1:] and not wanted.dtype.hasobject:
        return np.asarray(bits(wanted) != bits(found.astype(wanted.dtype, copy=False)))
    return np.asarray(wanted.astype(object) != found.astype(object))


def _judge(
    array: Array, outcomes: list[Any], allowed: lossy.Variable | None, *, is_compared: bool
) -> tuple[list[str], Result]:
    problems = [str(outcome) for outcome in outcomes if isinstance(outcome, Error)]
    verdict: Result = {"name": array.name, "check": "exact"}
    if not is_compared:
        verdict["check"] = "readable" if gridpress_codec(array.stored) is None else "checksums"
        problems += _missing_chunks(array)
    elif allowed is not None and not problems:
        verdict |= allowed.report(outcomes) | {"check": "requirement", "requirement": allowed.text}
        problems += [f"{array.name}: {failure}" for failure in verdict["failures"] or ()]
    return problems, verdict | {"ok": not problems}


def _missing_chunks(array: Array) -> list[str]:
    """Zarr reads a chunk that is gone as fill values, so only the record can tell."""
    written = array.record.get("chunks_written", 0)
    found = usage(array) if written and tuple(array.record["shape"]) == array.shape else None
    if found is None or found.chunks >= written:
        return []
    return [f"{array.name}: {written} chunks were written, and only {found.chunks} are there"]


def _stale_metadata(store: Hierarchy) -> list[str]:
    """Readers go by the consolidated metadata, so the values that they get are checked only if it is right."""
    nodes = {**store.groups, **store.arrays}
    return [
        f"{path or '/'}: the consolidated metadata differs from the node's own"
        for path, listed in store.consolidated.items()
        if _essence(listed) != _essence(nodes[path])
    ]


def _essence(node: Node) -> Any:
    """Writers spell the same metadata in different ways, so this is what zarr-python makes of it."""
    if not isinstance(node, Array):
        return _text(node.attrs)
    return _text(node.attrs), repr(node.stored.metadata)


def _structure_differences(original: Hierarchy, copy: Hierarchy, losses: dict[str, lossy.Variable]) -> list[str]:
    are_stores = original.file_bytes is None and copy.file_bytes is None
    added = {array.path for array in loss.containers(losses, original)}
    ours = {**original.groups, **original.arrays}
    theirs = {**copy.groups, **copy.arrays}
    lines = [f"{path}: it is missing" for path in ours if path not in theirs]
    lines += [f"{path}: the original does not have it" for path in theirs if path not in ours and path not in added]
    for path in ours.keys() & theirs.keys():
        wanted = _properties(ours[path], losses.get(path), are_stores)
        found = _properties(theirs[path], None, are_stores)
        lines += [
            f"{path or '/'}: {key} is {found.get(key, 'missing')}, and was {wanted.get(key, 'missing')}"
            for key in sorted(wanted.keys() | found.keys())
            if wanted.get(key) != found.get(key)
        ]
    for key in original.other_keys if are_stores else ():
        contents = [sync((store.place / key).get()) for store in (original, copy)]
        if len({None if content is None else content.to_bytes() for content in contents}) > 1:
            lines.append(f"{key}: the file differs, or is missing")
    return sorted(lines)


def _properties(node: Node, allowed: lossy.Variable | None, are_stores: bool) -> dict[str, str]:
    """Returns all that must be kept of a node but its values, as text."""
    attrs = {key: value for key, value in node.attrs.items() if key != "_ARRAY_DIMENSIONS"}
    if allowed is not None:
        allowed.record(attrs)
    if not are_stores:  # netCDF does not tell a list of one from its element.
        attrs = {
            key: value[0] if isinstance(value, list) and len(value) == 1 else value for key, value in attrs.items()
        }
    properties = {f"the attribute {key}": _text(value) for key, value in attrs.items()}
    if not isinstance(node, Array):
        return properties | {"the kind": "group"}
    properties |= {"the kind": "array", "the shape": str(node.shape), "the dimensions": str(node.dims)}
    if are_stores or number_type(node.dtype) is not None:
        properties["the type"] = node.dtype.name
    # In format 3, xarray keeps a file's fill value in an attribute.
    if are_stores or node.document["zarr_format"] == 2:
        properties["the fill value"] = str(node.stored.fill_value)
    return properties


def _text(value: Any) -> str:
    return json.dumps(value, sort_keys=True, default=np.generic.item)
