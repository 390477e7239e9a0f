"""compress and decompress."""

import hashlib
import json
import time
import warnings
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from typing import Any

import zarr
from zarr.storage import MemoryStore, StorePath

from .. import lossy
from .._compat.zarr import as_buffer, sync
from .._drafts import try_lock
from .._errors import ArgumentError, Error
from .._store_names import has_file_ending, is_store, is_url
from .._stores import places
from .._stores.keys import copy_many, delete_many, in_writing_order, set_many
from .._stores.replacing import empty_draft, is_vacant, recover, replacing
from .._stores.target import gridpress_codec
from . import loss, sources, storage
from .estimate import estimate
from .hierarchy import RECORD_KEY, Array, Hierarchy, Usage, read_hierarchy, usage
from .options import Options
from .recoding import Recoding
from .results import Result, stored_bytes, summary, variable_result
from .workers import Job, Workers

# While a draft is written, this key in it holds a hash of all that decides its chunks.
_RUN_KEY = ".gridpress-run"


class _NotSmallerError(Error):
    """Ends a run in place whose draft is no smaller than the store, and so is thrown away."""


def convert(inputs: Sequence[str], output: str | None, options: Options, *, restores: bool) -> Result:
    """Compresses, or restores to codecs that need no gridpress. At least one side is a Zarr store."""
    started = time.monotonic()
    from_store = sources.names_a_store(inputs, options)
    if options.replace and not (from_store and output in (None, inputs[0])):
        raise ArgumentError("--replace rewrites one Zarr store in its place, and takes no other output")
    if output is None and not (options.replace or options.dry_run):
        raise ArgumentError("name the store to write, or give --replace or --dry-run")
    if options.append and (from_store or output is None or options.dry_run):
        raise ArgumentError("--append adds GRIB files to a Zarr store, and cannot be a dry run")
    if output is not None and is_url(output) and has_file_ending(output):
        raise ArgumentError("only a Zarr store can be written to a URL")
    if not from_store and output is not None and not (is_url(output) or is_store(output)):
        from .grib import fetch_and_compress

        if restores or options.append or options.scheduler:
            raise ArgumentError("this needs a Zarr store as the output, named NAME.zarr")
        return fetch_and_compress(inputs, output, options)

    with ExitStack() as stack:
        if options.append:
            from .through_xarray import append

            result = append(inputs, str(output), options, stack)
        elif from_store and output is not None and has_file_ending(output) and not options.dry_run:
            from .through_xarray import write_file

            result = write_file(sources.open_store(inputs[0], options), output, options, stack, restores=restores)
        else:
            source = _open_source(inputs, from_store, options, stack)
            result = _Conversion(source, output or inputs[0], options, stack, restores=restores).run()
    return result | {"seconds": time.monotonic() - started}


def _open_source(inputs: Sequence[str], from_store: bool, options: Options, stack: ExitStack) -> Hierarchy:
    if not from_store:
        zarr_format = options.zarr_format or zarr.config.get("default_zarr_format")
        return sources.describe_files(inputs, zarr_format, options.level, stack)
    source = sources.open_store(inputs[0], options)
    if options.zarr_format not in (None, source.zarr_format):
        raise ArgumentError(f"{source.name} has Zarr format {source.zarr_format}, and a store keeps its format")
    return source


class _Conversion:
    """One run from a hierarchy to a store."""

    def __init__(self, source: Hierarchy, output: str, options: Options, stack: ExitStack, *, restores: bool) -> None:
        self._source = source
        self._output = output
        self._options = options
        self._stack = stack
        self._restores = restores
        self._notes: list[str] = []
        self._losses: Mapping[str, lossy.Variable] = {}

    def run(self) -> Result:
        source, options = self._source, self._options
        storage.check_dimension_names(source, options)
        self._losses = loss.resolve(source, options.require, options.force)
        before = self._source_usage()
        input_bytes = stored_bytes(source, before)
        if options.dry_run:
            variables = estimate(source, self._targets(StorePath(MemoryStore())), self._losses, before)
            return self._result("estimated", input_bytes, _total(source, variables), variables)

        place = sources.place_of(self._output, options)
        self._check_target(place)
        if options.replace and not self._changing(self._targets(place)):
            return self._result("unchanged" if self._restores else "up to date", input_bytes, input_bytes, [])
        workers = Workers(options, self._stack)
        try:
            with replacing(place, overwrite=options.force or options.replace, resume=True) as draft:
                variables, written = self._write_chunks(draft, workers, before)
                output_bytes = _total(source, variables)
                self._check_source_is_unchanged(before)
                if options.replace and not self._restores and output_bytes >= input_bytes:
                    raise _NotSmallerError
                sync((draft / _RUN_KEY).delete())
                _write_metadata(written)
        except _NotSmallerError:
            return self._result("unchanged", input_bytes, input_bytes, []) | {"reason": "it would not be smaller"}
        return self._result("restored" if self._restores else "compressed", input_bytes, output_bytes, variables)

    def _result(self, status: str, input_bytes: int, output_bytes: int, variables: list[Result]) -> Result:
        result = summary(self._source.name, self._output, status, input_bytes, output_bytes, variables)
        return (
            result
            | {"notes": list(dict.fromkeys(self._notes))}
            | ({} if self._restores else {"settings": self._options.settings()})
        )

    def _source_usage(self) -> dict[str, Usage | None]:
        return {path: usage(array) for path, array in self._source.arrays.items()}

    def _check_target(self, place: StorePath) -> None:
        folder = places.local_folder(place)
        if self._options.replace:
            if folder is not None and not self._stack.enter_context(try_lock(folder)):
                raise Error(f"another program is appending to {self._output}")
            return
        ours, theirs = (f"{places.local_folder(p) or p}/" for p in (place, self._source.place))
        if ours.startswith(theirs) or theirs.startswith(ours):
            raise ArgumentError(
                f"{self._output} is the source, or one lies in the other: use --replace or another name"
            )
        recover(place)
        if is_vacant(place):
            return
        if places.format_at(place) is None:
            raise Error(f"{self._output} holds files and is no Zarr store, so it is not replaced")
        if not self._options.force:
            raise Error(f"{self._output} exists: use --force to overwrite it")

    def _targets(self, draft: StorePath) -> dict[str, Array]:
        targets = {}
        for path, array in self._source.arrays.items():
            if self._restores:
                targets[path] = storage.restored(array, draft / path, self._notes)
            else:
                targets[path] = storage.compressed(array, draft / path, self._options, is_lossy=path in self._losses)
        return targets

    def _changing(self, targets: Mapping[str, Array]) -> list[str]:
        """Returns the arrays whose chunks cannot just be copied."""
        return [
            path
            for path, array in self._source.arrays.items()
            if path in self._losses or array.values is not None or targets[path].document != array.document
        ]

    def _write_chunks(
        self, draft: StorePath, workers: Workers, before: Mapping[str, Usage | None]
    ) -> tuple[list[Result], Hierarchy]:
        """Returns what was done with each array, and the hierarchy whose metadata is then still to be written."""
        source = self._source
        resumes = self._claim(draft)
        needs = (draft / _RUN_KEY, *sources.keys_that_workers_need(source))
        workers.expect(sum(source.arrays[path].nbytes for path in self._changing(self._targets(draft))))
        self._losses = loss.survey(source, self._losses, workers, needs)
        targets = self._targets(draft)

        jobs = {}
        for path in self._changing(targets):
            target = targets[path]
            reads_back = self._options.replace or self._restores
            recoding = Recoding(source.arrays[path], target, self._losses.get(path), resumes, reads_back)
            jobs[path] = Job(recoding, source.arrays[path], target.stored.shards or target.stored.chunks)
        tallies = workers.run(jobs, needs)
        copy_many(source.place, draft, source.other_keys)
        for path, array in source.arrays.items():
            if path not in jobs:
                copy_many(array.place, targets[path].place, array.chunk_keys())
            used = before[path]
            copy_many(array.place, targets[path].place, [] if used is None else used.other_keys)

        variables = [self._finish(target, tallies.get(path, [])) for path, target in targets.items()]
        written = Hierarchy(self._output, draft, source.zarr_format, source.groups, targets)
        written.arrays.update({array.path: array for array in loss.containers(self._losses, source)})
        return variables, written

    def _claim(self, draft: StorePath) -> bool:
        """Reports whether the draft holds chunks of the same run. It is emptied if it holds those of another."""
        run = hashlib.sha256(repr((self._restores, self._options.settings(), self._source.metadata())).encode())
        earlier = sync((draft / _RUN_KEY).get())
        if earlier is not None and earlier.to_bytes() == run.digest():
            self._notes.append("an interrupted run was resumed")
            return True
        empty_draft(draft)
        sync((draft / _RUN_KEY).set(as_buffer(run.digest())))
        return False

    def _finish(self, target: Array, tallies: list[list[Any]]) -> Result:
        """Judges an array's loss, and writes its record."""
        written = usage(target)
        if written is not None:  # A run that was killed leaves the chunks that it was writing under this ending.
            delete_many(target.place, [key for key in written.other_keys if key.endswith(".partial")])
        report = None
        if target.path in self._losses:
            allowed = self._losses[target.path]
            report = allowed.report([tally for block in tallies for tally in block])
            if not report["ok"]:
                raise Error(f"{target.name}: {report['failures'][0]}")
            loss.record(allowed, target)
        if written is not None and (gridpress_codec(target.stored) is not None or "source" in target.record):
            record = target.record | {"shape": target.shape, "chunks_written": written.chunks}
            sync((target.place / RECORD_KEY).set(as_buffer(json.dumps(record).encode())))
        return variable_result(target, written.bytes if written else 0, report)

    def _check_source_is_unchanged(self, before: dict[str, Usage | None]) -> None:
        source = self._source
        if source.file_bytes is not None:
            return
        now = read_hierarchy(source.name, source.place)
        if now.metadata() != source.metadata() or self._source_usage() != before:
            raise OSError(f"{source.name} was changed while it was read: run the command again when its writer is done")


def _total(source: Hierarchy, variables: list[Result]) -> int:
    return sum(map(len, source.metadata().values())) + sum(variable["stored_bytes"] for variable in variables)


def _write_metadata(hierarchy: Hierarchy) -> None:
    metadata = hierarchy.metadata()
    metadata |= {
        key: content
        for group in hierarchy.groups.values()
        if group.is_consolidated
        for key, content in _consolidated(group.path, metadata, hierarchy.zarr_format).items()
    }
    for keys in in_writing_order(metadata):
        set_many(hierarchy.place, {key: metadata[key] for key in keys})


def _consolidated(group: str, metadata: Mapping[str, bytes], zarr_format: places.ZarrFormat) -> dict[str, bytes]:
    """Lets zarr-python consolidate a copy in memory, so that the store has its consolidated metadata from the start."""
    prefix = f"{group}/".lstrip("/")
    keys = {key.removeprefix(prefix): as_buffer(content) for key, content in metadata.items() if key.startswith(prefix)}
    with warnings.catch_warnings(action="ignore"):
        zarr.consolidate_metadata(MemoryStore(keys), zarr_format=zarr_format)
    key = "zarr.json" if zarr_format == 3 else ".zmetadata"
    return {prefix + key: keys[key].to_bytes()}
