"""Whole files and folders, through the same code as the command. Results are what it prints under `--json`.

Each call opens its files in a child process, so a damaged one cannot crash or hang the interpreter.
"""

import json
import operator
import os
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from ctypes import POINTER, c_char_p, c_int
from typing import Any

from ._errors import ArgumentError, Error
from ._libnetcdf import libnetcdf
from ._library import bind_json, thread_count
from ._recommended import catalogue
from ._store_names import is_store, is_url
from .lossy import with_file

Path = str | os.PathLike[str]

_compress, _decompress, _verify = (
    bind_json(f"{name}_file", c_char_p, c_char_p, c_char_p, POINTER(c_int))
    for name in ("compress", "decompress", "verify")
)


class Verdict(dict[str, Any]):
    """What `verify_file` found."""

    @property
    def ok(self) -> bool:
        """Whether nothing differs."""
        return bool(self["ok"])


def compress_file(
    src: Path | Sequence[Path],
    dst: Path | None = None,
    *,
    level: str = "default",
    require: str | Sequence[str] | Mapping[str, str] | None = None,
    requirements: Path | None = None,
    chunks: Mapping[str, int] | None = None,
    threads: int | None = None,
    checksum: str = "xxh3",
    values_only: bool = False,
    grib: bool = False,
    portable: bool = False,
    replace: bool = False,
    dry_run: bool = False,
    force: bool = False,
    part: str | None = None,
    plan: Mapping[str, Any] | None = None,
    model: str | None = None,
    coder: str | None = None,
    append: bool = False,
    zarr_format: int | None = None,
    scheduler: str | None = None,
    storage_options: Mapping[str, Any] | None = None,
) -> dict[str, Any]:
    """Compresses a netCDF, HDF5 or GRIB file, a folder tree, or a Zarr store.

    `require` is `"[VAR:]REQUIREMENT"`, a list of those, or requirements by variable. `requirements` is a TOML file of
    them. `plan` is an earlier result. `part` is `"I/N"`. `storage_options` are fsspec's, for URLs.
    """
    options = {
        "level": level,
        "require": with_file(require, requirements),
        "catalogue": catalogue(),
        "chunks": {name: operator.index(length) for name, length in (chunks or {}).items()},
        "checksum": checksum,
        "values_only": values_only,
        "grib": grib,
        "portable": portable,
        "replace": replace,
        "dry_run": dry_run,
        "force": force,
        "part": part,
        "plan": plan,
        "model": model,
        "coder": coder,
    }
    for_stores = {
        "append": append,
        "zarr_format": zarr_format,
        "scheduler": scheduler,
        "storage_options": storage_options,
    }
    return _perform("compress", _listed(src), dst, threads, options, for_stores)


def decompress_file(
    src: Path,
    dst: Path | None = None,
    *,
    replace: bool = False,
    values_only: bool = False,
    discard_edits: bool = False,
    threads: int | None = None,
    force: bool = False,
    part: str | None = None,
    scheduler: str | None = None,
    storage_options: Mapping[str, Any] | None = None,
) -> dict[str, Any]:
    """Gives back the original of a file or a folder tree.

    The result's `same_bytes` says whether that is byte for byte, or only in values, metadata and storage.
    """
    options = {
        "replace": replace,
        "values_only": values_only,
        "discard_edits": discard_edits,
        "force": force,
        "part": part,
    }
    for_stores = {"scheduler": scheduler, "storage_options": storage_options}
    return _perform("decompress", [src], dst, threads, options, for_stores)


def verify_file(
    src: Path | Sequence[Path],
    dst: Path | None = None,
    *,
    manifest: Path | None = None,
    threads: int | None = None,
    part: str | None = None,
    scheduler: str | None = None,
    storage_options: Mapping[str, Any] | None = None,
) -> Verdict:
    """Compares an original with its compressed file or folder.

    Given one path, it tests checksums and rebuilds each source in memory. `manifest` is a list of SHA-256 hashes, as
    `sha256sum` writes it, that a folder must match.

    Raises `gridpress.Error` on any difference, so that a script cannot go on to delete the original.
    The error's `verdict` has the details.
    """
    *originals, compressed = _listed(src) if dst is None else (*_listed(src), dst)
    options = {"manifest": None if manifest is None else os.fspath(manifest), "part": part}
    for_stores = {"scheduler": scheduler, "storage_options": storage_options}
    verdict = Verdict(_perform("verify", originals or [None], compressed, threads, options, for_stores))
    if not verdict.ok:
        raise DifferenceError(verdict)
    return verdict


class DifferenceError(Error):
    """A file is damaged, or differs from its original."""

    def __init__(self, verdict: Verdict) -> None:
        """Keeps the verdict."""
        super().__init__(verdict)
        self.verdict = verdict

    def __str__(self) -> str:
        """Names the first differences."""
        return f"{self.verdict['compressed']}: {'; '.join(self.verdict['differences'][:5])}"


def _listed(paths: Path | Sequence[Path]) -> list[Path]:
    return [paths] if isinstance(paths, str | bytes | os.PathLike) else list(paths)


def _encode_path(path: Path | None) -> bytes:
    encoded = os.fsencode("" if path is None else path)
    if b"\0" in encoded:
        raise ArgumentError("a path holds a NUL character")
    return encoded


def _perform(
    task: str,
    sources: Sequence[Path | None],
    output: Path | None,
    threads: int | None,
    options: dict[str, Any],
    for_stores: dict[str, Any],
) -> dict[str, Any]:
    """Hands a task to the code for Zarr stores, which runs in this process, or else to the library."""
    *inputs, target = (os.fsdecode(_encode_path(path)) for path in (*sources, output))
    if any(name and (is_url(name) or is_store(name)) for name in (*inputs, target)):
        from ._store_command.tasks import perform

        return perform(
            task, inputs, target, options | for_stores | {"threads": None if threads is None else thread_count(threads)}
        )
    for name, value in for_stores.items():
        if value:
            raise ArgumentError(f"{name} needs a Zarr store")
    if not sources:
        raise ArgumentError("no input was given")
    options["more_inputs"] = inputs[1:]
    call = {"compress": _compress, "decompress": _decompress, "verify": _verify}[task]
    return _run(call, sources[0], output, threads, options)


def _run(
    call: Callable[..., Any], first: Path | None, second: Path | None, threads: int | None, options: dict[str, Any]
) -> dict[str, Any]:
    options["threads"] = 0 if threads is None else thread_count(threads)
    options["libnetcdf"] = libnetcdf()
    stop = c_int()
    # Ctrl-C only reaches a thread that is not inside a C call.
    with ThreadPoolExecutor(1) as worker:
        try:
            arguments = _encode_path(first), _encode_path(second), json.dumps(options).encode(), stop
            result: dict[str, Any] = worker.submit(call, *arguments).result()
        finally:
            stop.value = 1
    if result.get("failures"):
        raise Error("; ".join(result["failures"]))
    return result
