"""Appends to a Zarr group, or writes a region of it. xarray does the writing, once the values are known to fit."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import xarray as xr
import zarr
from numpy.typing import NDArray
from xarray.conventions import encode_cf_variable

from .._blocks import Shape
from .._errors import ArgumentError
from .packing import Form, comes_back, decoded, emptied, find_losses, is_numeric, settle_packing
from .plan import Plan, Require
from .zarr_new import choose_storage, open_group
from .zarr_widen import check_widening, widen

if TYPE_CHECKING:
    from .. import lossy


def write_update(plan: Plan, store: Any, require: Require, force: bool, compute: bool, options: dict[str, Any]) -> Any:
    group = _group_if_any(store, options)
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
            check_widening(plan, group, name, existing[name], options)
        for name in misfits:
            widen(group, str(name), existing[name], plan)
        _consolidate(group, options)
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
    try:
        return dataset.to_zarr(store, **{"align_chunks": True, "compute": compute, **options})
    except BaseException:
        group = _group_if_any(store, options)  # this call may have made it
        if group is not None and options.get("region") is None and group.store.supports_deletes:
            _take_back(group, dataset, existing)
            _consolidate(group, options)
        raise


def _group_if_any(store: Any, options: dict[str, Any]) -> zarr.Group | None:
    try:
        return open_group(store, options)
    except FileNotFoundError:
        return None


def _take_back(group: zarr.Group, dataset: xr.Dataset, existing: dict[Hashable, xr.Variable]) -> None:
    """Removes what a failed append has added, which would read as fill values."""
    for name, array in group.arrays():
        if name in existing and array.shape != existing[name].shape:
            array.resize(existing[name].shape)
        elif name not in existing and name in dataset.variables:
            del group[name]


def _consolidate(group: zarr.Group, options: dict[str, Any]) -> None:
    if options.get("consolidated") is not False:
        zarr.consolidate_metadata(group.store, zarr_format=group.metadata.zarr_format)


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


def _forms(plan: Plan, existing: dict[Hashable, xr.Variable]) -> dict[Hashable, Form]:
    """xarray applies the store's encoding to what is appended, whatever encoding that has."""
    forms = {}
    for name, stored in existing.items():
        variable = plan.dataset.variables[name]
        if is_numeric(variable) and is_numeric(stored):
            plain, stored = emptied(variable), emptied(stored)
            plain.encoding = decoded(stored).encoding
            forms[name] = Form(plain, stored)
    return forms


def _check_times(plan: Plan, existing: dict[Hashable, xr.Variable]) -> None:
    """Where the store's unit is too coarse, xarray writes numbers in a finer one, and leaves the store's as it is."""
    for name, stored in existing.items():
        variable = plan.dataset.variables[name]
        if variable.dtype.kind not in "mMO" or not is_numeric(stored) or "units" not in stored.attrs:
            continue
        times = xr.Variable(variable.dims, variable.values, encoding=decoded(stored, times=True).encoding)
        unit, needed = (v.attrs["units"].split()[0] for v in (stored, encode_cf_variable(times)))
        if unit.lower().rstrip("s") != needed.lower().rstrip("s"):
            raise ArgumentError(
                f"the store counts {name} in whole {unit}, but these values need {needed}: "
                f"create it with finer units in the encoding of {name}"
            )
        if not comes_back(times):
            raise ArgumentError(
                f"the store holds {name} as {stored.dtype} {unit}, which would round these values: "
                f"create it with an integer type in the encoding of {name}"
            )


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
