"""The requirements that the package compression-recommendations publishes, in our spelling."""

import warnings
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ._errors import Error

_TERMS = {
    "max-pointwise-absolute-error-bound": "abs={value!r}",
    "max-pointwise-relative-error-bound": "rel={value!r}",
    "max-pointwise-range-relative-error-bound": "range-rel={value!r}",
    "max-pointwise-quadratic-error-bound": "quadratic={value!r}@{minimum!r}:{maximum!r}",
    "mean-absolute-error-bound": "mean-abs={value!r}",
    "mean-relative-error-bound": "mean-rel={value!r}",
    "mean-range-relative-error-bound": "mean-range-rel={value!r}",
    "isovalue": "isovalue={value!r}",
    "missing-value": "missing={value!r}",
    "lossless": "lossless",
}


def published(name: str, level_kind: str | None, attrs: Mapping[str, Any]) -> str | None:
    """Returns the requirement for a variable on "single" or "pressure" levels, if one is published."""
    try:
        from compression_recommendations import Recommendations
    except ImportError as error:
        raise Error('require="recommended" needs an extra: pip install "gridpress[recommended]"') from error
    markers = {
        "cf-short-name": name,
        "cf-standard-name": attrs.get("standard_name"),
        "grib-short-name": attrs.get("GRIB_shortName", name),
        "level-kind": level_kind,
    }
    try:
        found = Recommendations.provide.search(markers={key: value for key, value in markers.items() if value})
    except KeyError:
        return None
    return ",".join(dict.fromkeys(_clauses(requirement.get_config() for requirement in found))) or None


def _clauses(configs: Iterable[Any]) -> Iterator[str]:
    for config in configs:
        kind = config["kind"]
        if kind == "all":
            yield from _clauses(config["requirements"])
        elif kind == "any":
            options = [",".join(_clauses([option])) for option in config["requirements"]]
            # Where the spelling cannot join the options, the first alone is enough to meet them.
            yield options[0] if any("," in option or "mean-" in option for option in options) else "|".join(options)
        elif kind == "data-limits":
            yield from (f"{end[:3]}={config[end]!r}" for end in ("minimum", "maximum") if config.get(end) is not None)
        else:
            yield _TERMS.get(kind, "lossless").format(**config)


def recommend(name: str, level_kind: str, attrs: Mapping[str, Any]) -> str:
    """Returns a variable's published requirement, or warns that it stays lossless."""
    require = published(name, level_kind, attrs)
    if require is None:
        warnings.warn(f"{name} has no published requirement, so it stays lossless", stacklevel=5)
    return require or "lossless"
