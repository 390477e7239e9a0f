"""Loss within a requirement, for writers of whole datasets, which work a chunk at a time."""

import dataclasses
import json
from collections.abc import Iterable, Mapping, Sequence
from ctypes import POINTER, c_char_p, c_size_t, c_void_p
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import __version__
from ._arrays import prepare
from ._errors import ArgumentError
from ._library import Layout, Options, address, bind, bind_json, c_order, text

REQUIREMENT_ATTRIBUTE = "gridpress_requirement"
# The CF conventions describe bit rounding in a scalar variable, which rounded ones name.
QUANTIZATION_VARIABLE = "gridpress_quantization"
QUANTIZATION_ATTRIBUTES = {"algorithm": "bitround", "implementation": f"gridpress version {__version__}"}

Survey = dict[str, Any]

_CHUNK = (c_char_p, c_void_p, POINTER(Layout), POINTER(c_size_t))
_resolve = bind_json("resolve", c_char_p)
_survey_chunk = bind_json("survey_chunk", *_CHUNK)
_merge_surveys = bind_json("merge_surveys", c_char_p)
_encode_chunk = bind("encode_chunk", *_CHUNK, POINTER(Options), c_void_p, c_size_t, POINTER(c_size_t))
_quantize_chunk = bind("quantize_chunk", *_CHUNK, c_void_p)


class Description(NamedTuple):
    """A variable as it is stored, with the attributes that it is stored with."""

    dtype: DTypeLike
    dims: Sequence[str]
    shape: Sequence[int]
    attrs: Mapping[str, Any]


@dataclasses.dataclass(frozen=True)
class Variable:
    """A requirement on a whole array, which is worked on a chunk at a time.

    A chunk holds stored values, and starts at `origin`. What lies past the array's shape is padding.
    """

    text: str  # the requirement to record
    needs_survey: bool
    keep_bits: int | None  # where CF's quantization attributes apply
    state: dict[str, Any]

    @classmethod
    def plain(cls, require: str, shape: Sequence[int], missing: Iterable[float] = ()) -> "Variable":
        """Returns the variable for an array that has no attributes, but may have missing values."""
        description = Description(np.float64, (), shape, {"missing_value": list(missing)})
        exact = cls("lossless", False, None, {"require": "lossless", "shape": list(shape)})
        return _resolve_requests({"array": description}, [("array", require)], force=False).get("array", exact)

    def attributes(self) -> dict[str, Any]:
        """Returns the attributes to record. Under keep-bits, the file also needs QUANTIZATION_VARIABLE."""
        if self.keep_bits is None:
            return {REQUIREMENT_ATTRIBUTE: self.text}
        rounding = {"quantization": QUANTIZATION_VARIABLE, "quantization_nsb": np.int32(self.keep_bits)}
        return {REQUIREMENT_ATTRIBUTE: self.text} | rounding

    def survey(self, chunk: ArrayLike, origin: Sequence[int]) -> Survey:
        """Sums up a part of the array."""
        values = c_order(chunk)
        survey: Survey = _survey_chunk(*self._locate(values, origin))
        return survey

    def surveyed(self, surveys: Iterable[Survey]) -> "Variable":
        """Returns the variable whose means and ranges are those of all these parts together."""
        return dataclasses.replace(self, state=self.state | {"survey": _merge_surveys(_dump(list(surveys)))})

    def encode(self, chunk: ArrayLike, origin: Sequence[int], level: str = "default") -> bytes:
        """Returns a chunk's stream."""
        values = c_order(chunk)
        _, options, capacity = prepare(values.dtype, values.shape, level, self.state["require"])
        room, size = np.empty(capacity, np.uint8), c_size_t()
        _encode_chunk(*self._locate(values, origin), options, address(room), capacity, size)
        return room[: size.value].tobytes()

    def quantize(self, chunk: ArrayLike, origin: Sequence[int]) -> NDArray[Any]:
        """Returns a chunk's values on a grid."""
        values = c_order(chunk)
        out = np.empty_like(values)
        _quantize_chunk(*self._locate(values, origin), address(out))
        return out

    def _locate(self, values: NDArray[Any], origin: Sequence[int]) -> tuple[Any, ...]:
        if len(origin) != values.ndim:
            raise ArgumentError(f"a chunk of shape {values.shape} cannot start at {tuple(origin)}")
        layout = Layout.of(values.dtype, values.shape)
        return _dump(self.state), address(values), layout, (c_size_t * values.ndim)(*origin)


def resolve(
    variables: Mapping[str, Description], require: str | Mapping[str, str] | None, force: bool = False
) -> dict[str, Variable]:
    """Returns the numeric variables of a dataset that may lose.

    `require` is a requirement by name, or one for all but coordinates and the like, or one that starts with "VAR:".
    "recommended" stands for a variable's published requirement. Unless forced, a lossy variable is refused.
    """
    if require is None:
        return {}
    if not isinstance(require, str | Mapping):
        raise TypeError(f"require must be a string or a mapping from names to strings, not {type(require).__name__}")
    variables = {name: variable for name, variable in variables.items() if _is_numeric(np.dtype(variable.dtype))}
    requests = [("", require)] if isinstance(require, str) else [(str(name), asked) for name, asked in require.items()]
    if isinstance(require, str) and _is_recommended((scoped := require.rpartition(":"))[2]):
        requests = [(scoped[0].strip(), scoped[2])]
    if any(_is_recommended(asked) for _, asked in requests):
        from ._recommended import recommend

        # Any lossy requirement shows which variables are spared, and their vertical axes.
        probes = [(name, "abs=1") for name, asked in requests if _is_recommended(asked)]
        requests = [request for request in requests if not _is_recommended(request[1])]
        for name, probed in _resolve_requests(variables, probes, force=True).items():
            if not any(name == named for named, _ in requests):
                requests.append((name, recommend(name, variables, probed.state.get("level_axis"))))
    return _resolve_requests(variables, requests, force)


def _is_recommended(require: str) -> bool:
    return isinstance(require, str) and require.strip().lower() == "recommended"


def _is_numeric(dtype: np.dtype[Any]) -> bool:
    return dtype.kind in "iu" or (dtype.kind == "f" and dtype.itemsize in (4, 8))


def _resolve_requests(
    variables: Mapping[str, Description], requests: list[tuple[str, str]], force: bool
) -> dict[str, Variable]:
    for _, require in requests:
        text("require", require)
    dataset = {
        "variables": [_describe(name, variable) for name, variable in variables.items()],
        "requests": [{"variable": name, "require": require} for name, require in requests],
        "force": bool(force),
    }
    return {
        name: Variable(found["recorded"], found["needs_survey"], found["keep_bits"] or None, found["variable"])
        for name, found in _resolve(_dump(dataset)).items()
    }


def _describe(name: str, variable: Description) -> dict[str, Any]:
    texts, numbers = {}, {}
    for key, value in variable.attrs.items():
        if isinstance(value, str | bytes):
            texts[str(key)] = value if isinstance(value, str) else value.decode(errors="replace")
        elif isinstance(value, list | tuple) and not all(isinstance(item, int | float | np.number) for item in value):
            texts[str(key)] = " ".join(map(str, value))
        elif (values := np.ravel(value)).dtype.kind in "iuf":
            # JSON has no NaN or infinity. As a fill value or a limit, the largest float does as well.
            numbers[str(key)] = np.nan_to_num(values[~np.isnan(values)].astype(np.float64)).tolist()
    return {
        "name": str(name),
        "type": Layout.of(np.dtype(variable.dtype), ()).type,
        "dims": [str(dim) for dim in variable.dims],
        "shape": [int(length) for length in variable.shape],
        "text": texts,
        "numbers": numbers,
    }


def _dump(value: Any) -> bytes:
    return json.dumps(value).encode()
