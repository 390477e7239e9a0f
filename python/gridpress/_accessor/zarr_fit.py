"""Checks that new values fit the arrays that a Zarr store already has."""

from collections.abc import Hashable, Mapping

import xarray as xr

from .._compat.xarray import encode_cf_variable
from .._errors import ArgumentError
from .packing import Form, comes_back, decoded, emptied, find_losses, is_numeric
from .plan import Plan


def adopt_storage(plan: Plan, stored: Mapping[Hashable, xr.Variable], append_dim: Hashable | None) -> None:
    """Gives the plan's variables the store's order of dimensions and its encoding, as xarray would."""
    _check_ends(stored, append_dim)
    for name, old in stored.items():
        if name in plan.explicit:
            raise ArgumentError(f"{name} is already in the store, so its encoding cannot be given")
        variable = plan.dataset.variables[name]
        if variable.dims != old.dims and set(variable.dims) == set(old.dims):
            variable = variable.transpose(*old.dims)
            plan.dataset = plan.dataset.assign({name: variable})
        if is_numeric(variable) and is_numeric(old):
            plain = emptied(variable)
            plain.encoding = decoded(emptied(old)).encoding
            plan.existing[name] = Form(plain, emptied(old))
        elif is_numeric(variable):
            raise ArgumentError(f"the store holds {name} as {old.dtype}, and these values are {variable.dtype}")
        elif variable.dtype.kind in "mMO" and is_numeric(old) and "units" in old.attrs:
            _check_times(name, variable, old)


def misfits(plan: Plan) -> list[Hashable]:
    """Returns the variables that have a value which the store's type or packing would change."""
    return find_losses(plan.dataset, plan.existing, plan.threads)


def _check_ends(stored: Mapping[Hashable, xr.Variable], append_dim: Hashable | None) -> None:
    """xarray appends to each array at its own end, so where the ends differ, values would get the wrong labels."""
    ends = {name: variable.sizes[append_dim] for name, variable in stored.items() if append_dim in variable.dims}
    if len(set(ends.values())) > 1:
        raise ArgumentError(f"the store's arrays differ in their length along {append_dim}: {ends}")


def _check_times(name: Hashable, variable: xr.Variable, stored: xr.Variable) -> None:
    """Where the store's unit is too coarse, xarray writes numbers in a finer one, and leaves the store's as it is."""
    times = xr.Variable(variable.dims, variable.values, encoding=decoded(stored, times=True).encoding)
    unit = stored.attrs["units"].split()[0]
    needed = encode_cf_variable(times).attrs["units"].split()[0]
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
