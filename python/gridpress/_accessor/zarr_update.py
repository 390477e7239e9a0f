"""Appends to a Zarr group, or writes a region of it. xarray does the writing, once the values are known to fit."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import xarray as xr
import zarr
from numpy.typing import NDArray
from xarray.conventions import decode_cf_variable, encode_cf_variable
from zarr.core.buffer import default_buffer_prototype
from zarr.core.sync import sync

from .._blocks import Shape
from .._errors import ArgumentError
from .._write import write
from .packing import FILLS, Form, emptied, find_losses, is_numeric, settle_packing, unpack
from .plan import Plan, Require
from .zarr_new import choose_storage, codec_settings, open_group

if TYPE_CHECKING:
    from .. import lossy

_METADATA_FILES = ("zarr.json", ".zarray")


def write_update(plan: Plan, store: Any, require: Require, force: bool, compute: bool, options: dict[str, Any]) -> Any:
    try:
        group = open_group(store, options)
    except FileNotFoundError:
        group = None
    existing: dict[Hashable, xr.Variable] = {}
    if group is not None:
        options = {**options, "zarr_format": group.metadata.zarr_format}
        existing = _stored_variables(plan, group)
    if again := [name for name in plan.explicit if name in existing]:
        raise ArgumentError(f"{again[0]} is already in the store, so its encoding cannot be given")

    _check_times(plan, existing)
    settle_packing(plan.dataset, {*plan.explicit, *existing}, json=True, may_compute=compute, threads=plan.threads)
    choose_storage(plan, options, compute, existing)
    if misfits := find_losses(plan.dataset, _forms(plan, existing), plan.threads):
        assert group is not None
        for name in misfits:
            if options.get("region") is not None:  # other writers may be at work on the same array
                raise ArgumentError(
                    f"{name} has values that the store's {existing[name].dtype} cannot hold exactly: "
                    "create the store without packing, or convert the values first"
                )
            _widen(group, str(name), existing[name], plan)
        if options.get("consolidated") is not False:
            zarr.consolidate_metadata(group.store, zarr_format=group.metadata.zarr_format)
        existing = _stored_variables(plan, group)

    forms = _forms(plan, existing)
    plan.allow_loss(require, force, forms)
    if group is not None and plan.losses:
        _record_requirements(plan, group, existing)
    dataset = plan.dataset
    for name, loss in plan.losses.items():
        variable = dataset.variables[name]
        quantize = _Quantizer(forms.get(name) or Form.of(variable).in_json(), loss)
        data = variable.data
        variable.data = data.map_blocks(quantize, meta=data._meta) if variable.chunks else quantize(data)
    options = {"align_chunks": True, "compute": compute, **options}
    return dataset.to_zarr(store, **options)


def _stored_variables(plan: Plan, group: zarr.Group) -> dict[Hashable, xr.Variable]:
    """Returns, undecoded and unread, the group's variables that the dataset also has."""
    stored = xr.open_zarr(
        group.store,
        group=group.path or None,
        chunks=None,
        decode_cf=False,
        consolidated=False,
        zarr_format=group.metadata.zarr_format,
    )
    return {name: variable for name, variable in stored.variables.items() if name in plan.dataset.variables}


def _decoded(stored: xr.Variable, times: bool = False) -> xr.Variable:
    return decode_cf_variable("", stored, decode_times=times, decode_timedelta=times)


def _forms(plan: Plan, existing: dict[Hashable, xr.Variable]) -> dict[Hashable, Form]:
    """xarray applies the store's encoding to what is appended, whatever encoding that has."""
    forms = {}
    for name, stored in existing.items():
        variable = plan.dataset.variables[name]
        if is_numeric(variable) and is_numeric(stored):
            plain, stored = emptied(variable), emptied(stored)
            plain.encoding = _decoded(stored).encoding
            forms[name] = Form(plain, stored)
    return forms


def _check_times(plan: Plan, existing: dict[Hashable, xr.Variable]) -> None:
    """Where the store's unit is too coarse, xarray writes numbers in a finer one, and leaves the store's as it is."""
    for name, stored in existing.items():
        variable = plan.dataset.variables[name]
        if (
            variable.dtype.kind in "mMO"
            and not variable.chunks
            and stored.dtype.kind in "iu"
            and "units" in stored.attrs
        ):
            times = variable.to_base_variable()
            times.encoding = _decoded(stored, times=True).encoding
            unit, needed = (v.attrs["units"].split()[0] for v in (stored, encode_cf_variable(times)))
            if unit.lower().rstrip("s") != needed.lower().rstrip("s"):
                raise ArgumentError(
                    f"the store counts {name} in whole {unit}, but these values need {needed}: "
                    f"create it with finer units in the encoding of {name}"
                )


def _widen(group: zarr.Group, name: str, stored: xr.Variable, plan: Plan) -> None:
    """Rewrites an array, with the values that readers now see, in a type that also holds the new ones."""
    old: Any = group[name]
    values = _decoded(stored)
    unpack(values)
    dtype = np.result_type(values.dtype, plan.dataset.variables[name].dtype)
    attributes = {key: old.attrs[key] for key in old.attrs if key in values.attrs or key == "_ARRAY_DIMENSIONS"}
    new = group.create_array(
        f"{name}.widened",
        shape=old.shape,
        dtype=dtype,
        chunks=old.chunks,
        shards=old.shards,
        fill_value=np.nan if dtype.kind == "f" else None,
        dimension_names=getattr(old.metadata, "dimension_names", None),
        attributes={key: value for key, value in attributes.items() if key not in FILLS},
        overwrite=True,
        **codec_settings(plan.level, group.metadata.zarr_format),
    )
    try:
        write(new, values, threads=plan.threads)
    except BaseException:
        sync(new.store_path.delete_dir())
        raise
    sync(_move(new.store_path, old.store_path))


async def _move(source: Any, destination: Any) -> None:
    """Zarr cannot rename. The metadata goes first and comes back last, so no reader sees a mixture."""
    for metadata in _METADATA_FILES:
        await (destination / metadata).delete()
    await destination.delete_dir()
    prefix = source.path + "/"
    keys = [key.removeprefix(prefix) async for key in source.store.list_prefix(prefix)]
    for key in sorted(keys, key=lambda key: key in _METADATA_FILES):
        await (destination / key).set(await (source / key).get(default_buffer_prototype()))
    await source.delete_dir()


def _record_requirements(plan: Plan, group: zarr.Group, existing: dict[Hashable, xr.Variable]) -> None:
    """xarray leaves the attributes of an existing array alone."""
    from ..lossy import REQUIREMENT_ATTRIBUTE

    recorded = {name: existing[name].attrs.get(REQUIREMENT_ATTRIBUTE) for name in plan.losses if name in existing}
    for name, text in recorded.items():
        if text not in (None, plan.losses[name].text):
            raise ArgumentError(
                f"{name} is stored to {text}, so more of it cannot be stored to {plan.losses[name].text}"
            )
    for name, text in recorded.items():
        if text is None:
            group[str(name)].attrs[REQUIREMENT_ATTRIBUTE] = plan.losses[name].text


@dataclass(frozen=True)
class _Quantizer:
    """Moves values onto a grid within their requirement, which the exact codec then finds."""

    form: Form
    loss: "lossy.Variable"

    def __call__(self, values: NDArray[Any], block_info: Any = None) -> NDArray[Any]:
        origin: Shape = (
            tuple(start for start, _ in block_info[0]["array-location"]) if block_info else (0,) * values.ndim
        )
        return self.form.decode(self.loss.quantize(self.form.encode(values), origin)).astype(values.dtype, copy=False)
