"""Loss within a requirement, for writers of whole datasets, which work a chunk at a time."""

import dataclasses
import json
import os
import warnings
from collections.abc import Iterable, Mapping, MutableMapping, Sequence
from ctypes import POINTER, c_char_p, c_size_t, c_void_p
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ._arrays import prepare
from ._errors import ArgumentError
from ._library import Layout, Options, address, bind, bind_json, c_order, text
from ._recommended import catalogue

REQUIREMENT_ATTRIBUTE = "gridpress_requirement"

Survey = dict[str, Any]
Tally = str

_CHUNK = (c_char_p, c_void_p, POINTER(Layout), POINTER(c_size_t))
_resolve = bind_json("resolve", c_char_p)
_read_requirements = bind_json("read_requirements", c_char_p)
_classify = bind_json("classify", c_char_p)
_survey_chunk = bind_json("survey_chunk", *_CHUNK)
_merge_surveys = bind_json("merge_surveys", c_char_p)
_encode_chunk = bind("encode_chunk", *_CHUNK, POINTER(Options), c_void_p, c_size_t, POINTER(c_size_t))
_tally_chunk = bind_json("tally_chunk", *_CHUNK, c_void_p)
_report_tallies = bind_json("report_tallies", c_char_p, c_char_p)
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
    state: dict[str, Any]  # the variable as the library describes it
    changes: dict[str, Any]  # the library's record of the loss

    @classmethod
    def plain(
        cls, require: str, shape: Sequence[int], missing: Iterable[float] = (), attrs: Mapping[str, Any] | None = None
    ) -> "Variable":
        """Returns the variable for a requirement on stored values, some of which may mean that a point is missing."""
        attrs = dict(attrs or {})
        attrs["_FillValue"] = [*np.ravel(attrs.get("_FillValue", [])).tolist(), *missing]
        variables = {"array": Description(np.float64, (), shape, attrs)}
        resolved = _resolve_requests(variables, [("array", require), ("array", "stored-units")], force=True)
        return resolved.get("array") or cls._exact(shape)

    @classmethod
    def _exact(cls, shape: Sequence[int]) -> "Variable":
        state = {"require": "lossless", "shape": list(shape)}
        return cls("lossless", False, state, {"set": [], "remove": [], "containers": {}})

    @property
    def exact(self) -> bool:
        """Whether every bit is kept, so that there is no loss to record."""
        return self.text == "lossless"

    @property
    def containers(self) -> dict[str, dict[str, Any]]:
        """The scalar int32 variables that the attributes refer to, each with its own attributes."""
        return {name: _attributes(listed) for name, listed in self.changes["containers"].items()}

    def record(self, attrs: MutableMapping[Any, Any]) -> None:
        """Makes a variable's attributes tell of the loss."""
        attrs.update(_attributes(self.changes["set"]))
        for name in self.changes["remove"]:
            attrs.pop(name, None)

    def survey(self, chunk: ArrayLike, origin: Sequence[int]) -> Survey:
        """Sums up a part of the array."""
        values = c_order(chunk)
        survey: Survey = _survey_chunk(*self._locate(values, origin))
        return survey

    def surveyed(self, surveys: Iterable[Survey]) -> "Variable":
        """Returns the variable that all these parts make up. It is exact if they show that it holds classes."""
        survey = _merge_surveys(_dump(list(surveys)))
        if survey["spares"]:
            return self._exact(self.state["shape"])
        return dataclasses.replace(self, state=self.state | {"survey": survey})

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

    def tally(self, original: ArrayLike, decoded: ArrayLike, origin: Sequence[int]) -> Tally:
        """Compares a chunk with what it decodes to."""
        values = c_order(original)
        other = c_order(np.asarray(decoded).astype(values.dtype, casting="equiv", copy=False))
        if other.shape != values.shape:
            raise ArgumentError(f"the original has shape {values.shape}, but the decoded chunk has {other.shape}")
        tally: Tally = _tally_chunk(*self._locate(values, origin), address(other))
        return tally

    def report(self, tallies: Iterable[Tally]) -> dict[str, Any]:
        """Returns the verdict on all chunks, with the fields of gridpress.Report."""
        report: dict[str, Any] = _report_tallies(_dump(self.state), _dump(list(tallies)))
        return report

    def _locate(self, values: NDArray[Any], origin: Sequence[int]) -> tuple[Any, ...]:
        if len(origin) != values.ndim:
            raise ArgumentError(f"a chunk of shape {values.shape} cannot start at {tuple(origin)}")
        layout = Layout.of(values.dtype, values.shape)
        return _dump(self.state), address(values), layout, (c_size_t * values.ndim)(*origin)


def resolve(
    variables: Mapping[str, Description], require: str | Sequence[str] | Mapping[str, str] | None, force: bool = False
) -> dict[str, Variable]:
    """Returns the numeric variables of a dataset that may lose. Those in groups go by their paths, as in "sea/sst".

    `require` maps names to requirements, or is one or more of "[VAR:]REQUIREMENT". A name may be a pattern, and none
    stands for every measured field. "recommended" stands for a variable's published requirement. Unless forced, a
    variable that is already lossy is refused.
    """
    if require is None:
        return {}
    variables = {name: variable for name, variable in variables.items() if _is_numeric(np.dtype(variable.dtype))}
    return _resolve_requests(variables, _requests(require), force)


def with_file(
    require: str | Sequence[str] | Mapping[str, str] | None, requirements: str | os.PathLike[str] | None
) -> list[str] | None:
    """Returns `require` and the lines of a TOML file of requirements together, each as "[VAR:]REQUIREMENT"."""
    if require is None and requirements is None:
        return None
    lines = [f"{name}:{asked}" if name else asked for name, asked in _requests(() if require is None else require)]
    if requirements is not None:
        lines += _read_requirements(text("requirements", os.fsdecode(requirements)))
    return lines


def earlier_loss(attrs: Mapping[str, Any]) -> str | None:
    """Says how a variable has lost before, if its attributes record that."""
    found: str = _classify_one(attrs)["earlier_loss"]
    return found or None


def perishable(attrs: Mapping[str, Any]) -> dict[str, Any]:
    """Returns the attributes that speak of a variable's present values: the record of a loss, and its extremes."""
    return {name: attrs[name] for name in _classify_one(attrs)["perishable"]}


def _classify_one(attrs: Mapping[str, Any]) -> Any:
    variable = _describe("array", Description(np.float64, (), (), attrs))
    return _classify(_dump({"variables": [variable]}))["array"]


def _requests(require: str | Sequence[str] | Mapping[str, str]) -> list[tuple[str, str]]:
    """Returns pairs of a name and a requirement. The library splits off a "VAR:" where the name is empty."""
    if isinstance(require, Mapping):
        return [(str(name), asked) for name, asked in require.items()]
    if not isinstance(require, str | list | tuple):
        raise TypeError(f"require must be a string or a mapping from names to strings, not {type(require).__name__}")
    return [("", asked) for asked in ([require] if isinstance(require, str) else require)]


def _is_numeric(dtype: np.dtype[Any]) -> bool:
    return dtype.kind in "iu" or (dtype.kind == "f" and dtype.itemsize in (4, 8))


def _resolve_requests(
    variables: Mapping[str, Description], requests: list[tuple[str, str]], force: bool
) -> dict[str, Variable]:
    for _, require in requests:
        text("require", require)
    dataset = {
        "variables": _describe_all(variables),
        "requests": [{"variable": name, "require": require} for name, require in requests],
        "force": bool(force),
        "catalogue": catalogue(),
    }
    resolved = _resolve(_dump(dataset))
    for note in resolved.pop("", []):
        warnings.warn(note, stacklevel=3)
    return {
        name: Variable(found["recorded"], found["needs_survey"], found["variable"], found["record"])
        for name, found in resolved.items()
    }


def _attributes(listed: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    return {a["name"]: a["value"] if isinstance(a["value"], str) else np.int32(a["value"]) for a in listed}


def _describe_all(variables: Mapping[str, Description]) -> list[dict[str, Any]]:
    return [_describe(name, variable) for name, variable in variables.items()]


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
