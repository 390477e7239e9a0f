"""What a run is asked to do."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

from .._errors import ArgumentError
from .._filter import level_number
from .._stores.places import ZarrFormat

Progress = Callable[[int, int], None]  # takes the bytes that are done, and those that there are to do

# The command's options that mean nothing for a store, each with the value that it has when it is not given.
_FOR_FILES_ONLY = {
    "checksum": "xxh3",
    "model": None,
    "coder": None,
    "plan": None,
    "part": None,
    "manifest": None,
    "grib": None,
}


@dataclass(frozen=True)
class Options:
    """The names are those of the command's options."""

    level: str = "default"
    require: Sequence[str] = ()
    chunks: Mapping[str, int] = field(default_factory=dict)
    portable: bool = False
    threads: int | None = None
    force: bool = False
    replace: bool = False
    dry_run: bool = False
    append: bool = False
    scheduler: str | None = None
    zarr_format: ZarrFormat | None = None
    storage_options: dict[str, Any] | None = None
    progress: Progress | None = None

    @classmethod
    def of(cls, given: Mapping[str, Any], progress: Progress | None = None) -> "Options":
        """Takes the options that files are converted with, in which an empty value stands for the default."""
        for name, default in _FOR_FILES_ONLY.items():
            if (given.get(name) or default) != default:
                raise ArgumentError(f"--{name} does not apply to a Zarr store")
        options = cls(**{own.name: given[own.name] for own in fields(cls) if given.get(own.name)}, progress=progress)
        level_number(options.level)
        if options.zarr_format not in (None, 2, 3):
            raise ArgumentError(f"the Zarr format must be 2 or 3, not {options.zarr_format}")
        for dim, length in options.chunks.items():
            if length < 1:
                raise ArgumentError(f"the chunks' length along {dim} must be at least 1, not {length}")
        return options

    def settings(self) -> dict[str, Any]:
        """Returns the options that decide what the output holds."""
        given = {"require": list(self.require), "chunks": dict(self.chunks), "portable": self.portable}
        return {"level": self.level, "checksum": "xxh3"} | {name: value for name, value in given.items() if value}
