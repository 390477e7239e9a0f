"""Estimates a conversion from samples, for --dry-run."""

from collections.abc import Mapping
from math import prod

import numpy as np

from .. import lossy
from .._blocks import Region, Shape
from .._errors import UnsupportedError
from . import loss
from .hierarchy import Array, Hierarchy, Usage, usage
from .recoding import Recoding
from .results import Result, variable_result

_SAMPLES = 8  # chunks or shards of each array


def estimate(
    source: Hierarchy,
    targets: Mapping[str, Array],
    losses: Mapping[str, lossy.Variable],
    before: Mapping[str, Usage | None],
) -> list[Result]:
    """The targets lie in memory, and the samples are written to them as a real run would."""
    results = []
    for path, array in source.arrays.items():
        target = targets[path]
        is_copied = path not in losses and array.values is None and target.document == array.document
        if is_copied or not array.nbytes:
            found = before[path]
            results.append(variable_result(array, array.nbytes if found is None else found.bytes))
        else:
            results.append(_estimate_array(array, target, losses.get(path)))
    return results


def _estimate_array(array: Array, target: Array, allowed: lossy.Variable | None) -> Result:
    samples = spread_regions(array.shape, target.stored.shards or target.stored.chunks, _SAMPLES)
    if allowed is not None and allowed.needs_survey:
        allowed = allowed.surveyed([loss.survey_block(array, allowed, region) for region in samples])
    if allowed is not None and allowed.exact:
        allowed = None
    recoding = Recoding(array, target, allowed, resumes=False, reads_back=False)
    tallies = [tally for region in samples for tally in recoding(region)]
    report = None
    if allowed is not None:
        report = allowed.report(tallies)
        loss.record(allowed, target)
    written = usage(target)
    if written is None:
        raise UnsupportedError(f"{array.name}: the samples cannot be measured")
    sampled = sum(prod(part.stop - part.start for part in region) for region in samples)
    return variable_result(target, round(written.bytes * prod(array.shape) / sampled), report)


def spread_regions(shape: Shape, unit: Shape, count: int) -> list[Region]:
    """Returns up to `count` cells of the grid of `unit`. They are chosen at random, but the same every time."""
    grid = [-(-length // size) for length, size in zip(shape, unit, strict=True)]
    chosen = np.random.default_rng(0).choice(prod(grid), min(count, prod(grid)), replace=False)
    cells = [np.unravel_index(number, grid) for number in sorted(chosen)]
    return [
        tuple(slice(int(i) * size, min(int(i + 1) * size, end)) for i, size, end in zip(cell, unit, shape, strict=True))
        for cell in cells
    ]
