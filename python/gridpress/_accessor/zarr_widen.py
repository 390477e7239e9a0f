"""Rewrites a Zarr array in a wider type, for new values that its own cannot hold."""

from collections.abc import Hashable
from contextlib import ExitStack
from typing import Any

import numpy as np
import xarray as xr
import zarr
from zarr.storage import StorePath

from .._errors import ArgumentError
from .._stores.replacing import replacing
from .._stores.staging import StagedStore
from .._stores.target import codec_settings
from .._write import write
from .packing import FILLS, Form, decoded, emptied, find_losses, unpack
from .plan import Plan


def widen(plan: Plan, name: Hashable, old: Any, stored: xr.Variable, stack: ExitStack) -> StorePath:
    """Returns a draft of the array, with the values that readers now see, in a type that also holds the new ones.

    The draft replaces the array when `stack` ends without an error. Until then the dataset may still read the old one.
    """
    values = decoded(stored)
    unpack(values)
    dtype = np.result_type(values.dtype, plan.dataset.variables[name].dtype)
    plain = emptied(plan.dataset.variables[name])
    plain.encoding = {"dtype": dtype}
    if find_losses(plan.dataset, {name: Form.of(plain)}, plan.threads):
        raise ArgumentError(
            f"{name} has values that the store's {stored.dtype} cannot hold exactly, "
            f"nor can {dtype}: convert the values first"
        )

    kept = {*values.attrs, "_ARRAY_DIMENSIONS"} - set(FILLS)
    draft = stack.enter_context(replacing(old.store_path, overwrite=True))
    staged = StagedStore(draft)
    new = zarr.create_array(
        staged,
        shape=old.shape,
        dtype=dtype,
        chunks=old.chunks,
        shards=old.shards,
        fill_value=np.nan if dtype.kind == "f" else None,
        dimension_names=getattr(old.metadata, "dimension_names", None),
        attributes={key: value for key, value in old.attrs.items() if key in kept},
        zarr_format=old.metadata.zarr_format,
        **codec_settings(plan.level, old.metadata.zarr_format),
    )
    write(staged.unstaged(new), values, threads=plan.threads)
    staged.commit()
    return draft
