"""Converts values to the form that they are stored in, and keeps a source's packing only where that is exact."""

import warnings
from collections.abc import Collection, Hashable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray
from xarray.coders import CFDatetimeCoder, CFTimedeltaCoder

from .._blocks import Shape, gather, map_blocks
from .._casting import same_values
from .._compat.xarray import decode_cf_variable, encode_cf_variable

SCALING = ("scale_factor", "add_offset")
FILLS = ("_FillValue", "missing_value")
_LIMITS = ("valid_range", "valid_min", "valid_max")


@dataclass(frozen=True)
class Form:
    """How a variable's values are stored. Both fields are variables without values."""

    plain: xr.Variable  # as the user has it
    stored: xr.Variable  # as a reader finds it

    @classmethod
    def of(cls, variable: xr.Variable) -> "Form":
        plain = emptied(variable)
        return cls(plain, encode_cf_variable(plain))

    def in_json(self) -> "Form":
        """Zarr's attributes have no types, so a float32 scale_factor is read back as a float64."""
        stored = self.stored.copy(deep=False)
        stored.attrs.update({key: np.asarray(stored.attrs[key]).item() for key in SCALING if key in stored.attrs})
        return Form(self.plain, stored)

    def encode(self, values: NDArray[Any]) -> NDArray[Any]:
        variable = xr.Variable(self.plain.dims, values, self.plain.attrs, self.plain.encoding)
        return encode_cf_variable(variable).values.astype(self.stored.dtype, copy=False)

    def decode(self, values: NDArray[Any]) -> NDArray[Any]:
        """The inverse of encode: it leaves alone what the user has as attributes, and so has not had applied."""
        attrs = {key: value for key, value in self.stored.attrs.items() if key not in self.plain.attrs}
        return decoded(xr.Variable(self.plain.dims, values, attrs)).values

    def may_lose(self) -> bool:
        return not np.can_cast(self.plain.dtype, self.stored.dtype, "equiv") or any(
            key in self.plain.encoding for key in SCALING
        )

    def keeps(self, values: NDArray[Any], _: Shape) -> bool:
        with np.errstate(all="ignore"):
            return same_values(values, self.decode(self.encode(values)))


def emptied(variable: xr.Variable) -> xr.Variable:
    """Returns a variable with the same description and no values, or one zero if it is a scalar."""
    return xr.Variable(variable.dims, np.zeros((0,) * variable.ndim, variable.dtype), variable.attrs, variable.encoding)


def decoded(stored: xr.Variable, times: bool = False) -> xr.Variable:
    """Returns a stored variable as readers see it."""
    return decode_cf_variable("", stored, decode_times=times, decode_timedelta=times)


def is_numeric(variable: xr.Variable) -> bool:
    return variable.dtype.kind in "iu" or (variable.dtype.kind == "f" and variable.dtype.itemsize in (4, 8))


def find_losses(dataset: xr.Dataset, forms: Mapping[Hashable, Form], threads: int | None) -> list[Hashable]:
    """Returns the variables that have a value which their form would change."""
    checks = {
        name: map_blocks(form.keeps, dataset.variables[name], threads=threads)
        for name, form in forms.items()
        if form.may_lose()
    }
    return [name for name, kept in gather(checks).items() if not all(kept)]


def settle_packing(
    dataset: xr.Dataset, spared: Collection[Hashable], *, json: bool, may_compute: bool, threads: int | None
) -> None:
    """Drops from the variables' encodings each packing that would change a value.

    Without `may_compute`, as for a template whose values come later, Dask-backed variables are not trusted.
    """
    forms = {
        name: Form.of(variable).in_json() if json else Form.of(variable)
        for name, variable in dataset.variables.items()
        if name not in spared and is_numeric(variable)
    }
    unknown = [name for name in forms if not may_compute and dataset.variables[name].chunks and forms[name].may_lose()]
    for name in unknown + find_losses(dataset, {k: form for k, form in forms.items() if k not in unknown}, threads):
        unpack(dataset.variables[name])
    for name, variable in dataset.variables.items():
        if name not in spared and not is_numeric(variable):
            for key in ("dtype", "units"):
                if key in variable.encoding and not comes_back(variable):
                    del variable.encoding[key]


def comes_back(variable: xr.Variable) -> bool:
    """Reports whether times, text or other values that are held whole survive their encoding. It reads them."""
    plain = xr.Variable(variable.dims, variable.values, encoding=variable.encoding)
    kind = plain.dtype.kind
    unit: Any = np.datetime_data(plain.dtype)[0] if kind in "mM" else "ns"
    with warnings.catch_warnings(action="ignore"):  # xarray repeats them when it writes
        stored = encode_cf_variable(plain)
        if kind in "SU" or (kind == "O" and "units" not in stored.attrs):
            cut = stored.dtype.kind in "SU" and stored.dtype != plain.dtype
            return not cut or np.array_equal(stored.values, plain.values.astype(stored.dtype.kind))
        times = CFDatetimeCoder(use_cftime=kind == "O", time_unit=unit)
        back = decode_cf_variable("", stored, decode_times=times, decode_timedelta=CFTimedeltaCoder(unit))
        return bool(back.equals(plain))


def unpack(variable: xr.Variable) -> None:
    """Makes a variable be stored in its own type."""
    encoding = variable.encoding
    packed = np.dtype(encoding.pop("dtype", variable.dtype))
    scaled = [encoding.pop(key) for key in SCALING if key in encoding]
    encoding.pop("_Unsigned", None)
    if scaled:  # fill values and limits are in packed units, and would mask real values
        for key in FILLS:
            encoding.pop(key, None)
        for key in _LIMITS:
            if np.asarray(variable.attrs.get(key)).dtype.kind in ("iu" if packed.kind in "iu" else "f"):
                del variable.attrs[key]


@contextmanager
def packing_is_checked() -> Iterator[None]:
    """Silences xarray's warning, for every block, that packing might lose NaN. settle_packing checks that."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "saving variable .* as an integer dtype", xr.SerializationWarning)
        yield
