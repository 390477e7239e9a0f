"""Gives variables their requirements, and keeps the record of loss true."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
import xarray as xr

from .. import lossy
from .._blocks import gather, is_dask, map_blocks
from .._errors import ArgumentError
from .._write import BlockSurveyor
from .packing import Form, find_losses, is_numeric
from .plan import Plan

Require = str | Sequence[str] | Mapping[str, str] | None


def allow_loss(plans: Sequence[Plan], require: Require, force: bool, *, may_compute: bool) -> None:
    """Gives each variable its requirement, records that in its attributes, and surveys it.

    Without `may_compute`, the surveys of Dask-backed variables become a part of writing them.
    """
    descriptions = {}
    if require is not None:
        for plan in plans:
            numeric = [name for name, variable in plan.dataset.variables.items() if is_numeric(variable)]
            descriptions.update({plan.path(name): _describe(plan, name) for name in numeric})
    resolved = lossy.resolve(descriptions, require, force=force)
    for plan in plans:
        plan.losses = {name: resolved[plan.path(name)] for name in plan.bulk() if plan.path(name) in resolved}
        _refuse_packing_on_top(plan)
        _survey(plan, may_compute)
        _set_attributes(plan)


def _describe(plan: Plan, name: Hashable) -> lossy.Description:
    variable = plan.dataset.variables[name]
    stored = plan.form(name).stored
    attrs = dict(stored.attrs)
    if name in plan.existing:
        # What a store records is about its own values, not about those on their way in.
        for key in lossy.perishable(attrs):
            del attrs[key]
        attrs.update(lossy.perishable(variable.attrs))
    # Zarr format 3 has a fill value of its own, which is zero where nobody chose one.
    zarr_fill = stored.encoding.get("fill_value")
    if zarr_fill and np.isfinite(zarr_fill):
        attrs["missing_value"] = [*np.ravel(attrs.get("missing_value", [])).tolist(), np.asarray(zarr_fill).item()]
    attrs["coordinates"] = " ".join(map(str, plan.dataset.coords))
    return lossy.Description(stored.dtype, tuple(map(str, variable.dims)), variable.shape, attrs)


def _refuse_packing_on_top(plan: Plan) -> None:
    """The error of a packing that the caller asks for would add to the error that the requirement states."""
    forms = {
        name: Form.of(variable)
        for name, variable in plan.bulk().items()
        if name in plan.explicit and (name in plan.losses or lossy.earlier_loss(variable.attrs))
    }
    rounded = find_losses(plan.dataset, forms, plan.threads)
    if rounded:
        raise ArgumentError(
            f"the encoding of {rounded[0]} rounds its values, so its requirement would not hold: "
            "take dtype, scale_factor and add_offset out of the encoding"
        )


def _survey(plan: Plan, may_compute: bool) -> None:
    surveys = {
        name: map_blocks(BlockSurveyor(plan.form(name).encode, loss), plan.dataset.variables[name], None, plan.threads)
        for name, loss in plan.losses.items()
        if loss.needs_survey
    }
    if not may_compute:
        plan.postponed_surveys = {name: surveys.pop(name) for name in list(surveys) if is_dask(surveys[name])}
    for name, parts in gather(surveys).items():
        plan.losses[name] = plan.losses[name].surveyed(parts)
        if plan.losses[name].exact:
            del plan.losses[name]


def _set_attributes(plan: Plan) -> None:
    for name, loss in plan.losses.items():
        loss.record(plan.dataset.variables[name].attrs)
        if name not in plan.existing:
            for container, attrs in loss.containers.items():
                plan.dataset[container] = xr.Variable((), np.int32(0), attrs)


def record_in_store(array: Any, variable: xr.Variable) -> None:
    """Makes a Zarr array's attributes true of its own values and of the variable's, which are to join them.

    The variable is lossy if it has the attribute, whether this call or an earlier one made it so.
    """
    attributes = array.attrs.asdict()
    recorded = attributes.get(lossy.REQUIREMENT_ATTRIBUTE)
    incoming = variable.attrs.get(lossy.REQUIREMENT_ATTRIBUTE)
    if recorded is not None and incoming not in (None, recorded):
        raise ArgumentError(f"{array.basename} is stored to {recorded}, so more of it cannot be stored to {incoming}")
    if incoming == recorded:
        return
    # CF's quantization attributes and actual_range speak of every value, and now hold for only some.
    for key in lossy.perishable(attributes):
        del attributes[key]
    attributes[lossy.REQUIREMENT_ATTRIBUTE] = incoming or recorded
    if attributes != array.attrs.asdict():
        array.attrs.put(attributes)
