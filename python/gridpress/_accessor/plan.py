"""What both file formats share: the dataset that xarray is given, and the writing of its large variables."""

from collections.abc import Collection, Hashable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
import xarray as xr

from .._blocks import gather, is_dask, map_blocks
from .._errors import ArgumentError
from .._filter import level_number
from .._targets import Target
from .._write import BlockSurveyor, BlockWriter
from .packing import Form, is_numeric

if TYPE_CHECKING:
    from .. import lossy

Require = str | Mapping[str, str] | None
Encodings = Mapping[Hashable, Mapping[str, Any]]

# What a source's encoding may say of its compression, in any of xarray's engines.
_COMPRESSION = {
    *("compression", "compression_opts", "complevel", "shuffle", "fletcher32", "contiguous", "endian"),
    *("zlib", "zstd", "bzip2", "blosc", "blosc_shuffle", "szip", "szip_coding", "szip_pixels_per_block"),
    *("least_significant_digit", "significant_digits", "quantize_mode"),
    *("compressor", "compressors", "serializer", "filters", "codecs"),
}


@dataclass
class Plan:
    """A dataset on its way to storage. `dataset` is a shallow copy, whose encodings and attributes may be changed."""

    dataset: xr.Dataset
    level: str
    threads: int | None
    explicit: Collection[Hashable]  # variables whose encoding the caller gave
    losses: dict[Hashable, "lossy.Variable"] = field(default_factory=dict)

    @classmethod
    def start(cls, source: xr.Dataset, level: str, encoding: Encodings | None, threads: int | None) -> "Plan":
        level_number(level)
        dataset = source.copy(deep=False)
        encoding = encoding or {}
        if unknown := [name for name in encoding if name not in dataset.variables]:
            raise ArgumentError(f"encoding names {unknown[0]!r}, which the dataset does not have")
        for name, variable in dataset.variables.items():
            given = encoding.get(name, variable.encoding)
            variable.encoding = {key: value for key, value in given.items() if key not in _COMPRESSION}
        return cls(dataset, level, threads, set(encoding))

    def bulk(self) -> dict[Hashable, xr.Variable]:
        """Returns the variables that are written block by block. Index coordinates stay readable without gridpress."""
        return {
            name: variable
            for name, variable in self.dataset.variables.items()
            if variable.ndim and variable.dims != (name,) and is_numeric(variable) and not _is_enum(variable)
        }

    def allow_loss(self, require: Require, force: bool, existing: Mapping[Hashable, Form] | None = None) -> None:
        """Gives each variable its requirement, records that in its attributes, and surveys those that need it."""
        if require is None:
            return
        from .. import lossy

        existing = existing or {}
        forms = {name: existing.get(name) or Form.of(v) for name, v in self.dataset.variables.items() if is_numeric(v)}
        descriptions = {str(name): self._describe(name, form) for name, form in forms.items()}
        bulk = self.bulk()
        self.losses = {k: v for k, v in lossy.resolve(descriptions, require, force=force).items() if k in bulk}
        surveys = {
            name: map_blocks(BlockSurveyor(forms[name].encode, loss), bulk[name], threads=self.threads)
            for name, loss in self.losses.items()
            if loss.needs_survey
        }
        for name, parts in gather(surveys).items():
            self.losses[name] = self.losses[name].surveyed(parts)
        for name, loss in self.losses.items():
            bulk[name].attrs.update(loss.attributes())
        if any(loss.keep_bits is not None and name not in existing for name, loss in self.losses.items()):
            self.dataset[lossy.QUANTIZATION_VARIABLE] = xr.Variable((), np.int32(0), lossy.QUANTIZATION_ATTRIBUTES)

    def _describe(self, name: Hashable, form: Form) -> "lossy.Description":
        from netCDF4 import default_fillvals

        from ..lossy import REQUIREMENT_ATTRIBUTE, Description

        variable, dtype = self.dataset.variables[name], form.stored.dtype
        # What a store records is about its own values, not about those on their way in.
        attrs = {key: value for key, value in form.stored.attrs.items() if key != REQUIREMENT_ATTRIBUTE}
        attrs.update({key: value for key, value in variable.attrs.items() if key == REQUIREMENT_ATTRIBUTE})
        attrs["coordinates"] = " ".join(map(str, self.dataset.coords))
        if dtype.itemsize > 1:  # netCDF's readers mask this where a variable names no other
            attrs.setdefault("_FillValue", dtype.type(default_fillvals[dtype.str[1:]]))
        return Description(dtype, tuple(map(str, variable.dims)), variable.shape, attrs)

    def skeleton(self, placeholder: Any) -> xr.Dataset:
        """Returns the dataset with placeholder(shape, dtype) for each bulk variable, and the others in memory."""
        bulk = self.bulk()
        skeleton = self.dataset.copy(deep=False)
        for name, variable in skeleton.variables.items():
            if name not in bulk:
                variable.load()
                continue
            stored = Form.of(variable).stored
            variable.data = placeholder(variable.shape, stored.dtype)
            variable.attrs, variable.encoding = stored.attrs, stored.encoding
        return skeleton

    def fill(self, targets: Mapping[Hashable, Target]) -> dict[Hashable, Any]:
        """Writes the variables that are not Dask-backed, and returns the tasks that write those that are."""
        tasks = {}
        for name, target in targets.items():
            variable = self.dataset.variables[name]
            writer = BlockWriter(target, Form.of(variable).encode, self.losses.get(name))
            tasks[name] = map_blocks(writer, variable, target.chunks, self.threads)
        return {name: task for name, task in tasks.items() if is_dask(task)}


def _is_enum(variable: xr.Variable) -> bool:
    return "enum" in (getattr(variable.encoding.get("dtype"), "metadata", None) or {})
