"""Checks on a dataset that is saved over the file or the store that it was opened from."""

from collections.abc import Collection, Iterable
from pathlib import Path

import xarray as xr

from .._errors import ArgumentError


def was_opened_from(dataset: xr.Dataset, path: Path) -> bool:
    """Goes by what xarray noted in the encodings, which arithmetic drops."""
    encodings = [dataset.encoding, *(variable.encoding for variable in dataset.variables.values())]
    names = {encoding["source"] for encoding in encodings if isinstance(encoding.get("source"), str)}
    return any(Path(name.removeprefix("file://")).resolve() == path for name in names)


def refuse_to_drop(old_groups: Iterable[str], new_groups: Collection[str], path: Path) -> None:
    """A Dataset shows one group, so whoever saves it over its source may not know of the others."""
    dropped = sorted(group for group in old_groups if group not in new_groups)
    if dropped:
        raise ArgumentError(
            f"saving over {path} would delete its group /{dropped[0]}: "
            "open it with xarray.open_datatree and save the tree, or write elsewhere"
        )
