"""docs/format-lossy.md is enough to decode the kept lossy streams: a slow decoder that follows it does so."""

import hashlib
import math
import struct
from collections import defaultdict
from functools import cache, reduce
from itertools import accumulate, count
from operator import add

import numpy as np
import pytest
import reference_decoder as exact
from test_format_document import DIGESTS, KEPT, SUITE

import gridpress

exact_payload = exact.payload
f32 = np.float32


class AdaptiveBits:
    def __init__(self, data):
        self.following, self.models = iter(data), defaultdict(lambda: (0, 0))
        self.low, self.high, self.code = 0, 2**32 - 1, int.from_bytes([next(self.following, 0) for _ in range(4)])

    def bit(self, *model):
        lean, seen = self.models[model]
        middle = self.low + ((self.high - self.low) * (lean + 32768) >> 16)
        bit = int(self.code <= middle)
        self.low, self.high = (self.low, middle) if bit else (middle + 1, self.high)
        change = ((65280 * bit - 32640 - lean) * (32768 // (seen + 2)) + 16384) >> 15
        self.models[model] = lean + change, min(seen + 1, 126)
        while (self.low ^ self.high) >> 24 == 0:
            shifted = self.low << 8, self.high << 8 | 255, self.code << 8 | next(self.following, 0)
            self.low, self.high, self.code = (value % 2**32 for value in shifted)
        return bit

    def uint(self, name):
        length = next(n for n in count() if not self.bit(name, "length", n))
        if length < 2:
            return length
        value = 2 + self.bit(name, "second", length)
        for _ in range(length - 2):
            value = 2 * value + self.bit(object())
        return value

    def int(self, name):
        return exact.unzigzag(self.uint(name))


def numbers(source, n):
    return [struct.unpack(">d", source.count().to_bytes(8, "little"))[0] for _ in range(n)]


def payload(source, dtype, shape):
    if source.data[source.position] < 128:
        return exact_payload(source, dtype, shape)
    method, base = source.byte(), exact.Bytes(source.section())
    holes = []
    for _ in range(source.count()):
        word = source.word(dtype.itemsize)
        holes.append((word, exact.read_mask(exact.Bytes(source.section()), shape)))
    any_hole = reduce(np.logical_or, (mask.reshape(shape) for _, mask in holes), np.zeros(shape))
    if method == 128:
        values = np.full(shape, numbers(base, 1)[0])
    elif method in (129, 132):
        width = f32(numbers(base, 1)[0] if method == 132 else 0)
        scale, offset, low, high = numbers(base, 4)
        w = Pyramid(base).decode(any_hole)
        values = np.clip((w - np.clip(w, -width, width)).astype(float) * scale + offset, low, high)
    elif method == 130:
        scale, offset = numbers(base, 2)
        values = (
            exact_payload(base, dtype, shape).astype(f"<u{dtype.itemsize}").view(dtype).astype(float) * scale + offset
        )
    else:
        magnitudes, zero = log_scale(base)
        codes = Pyramid(base).decode(any_hole) * f32(3.46875)
        nearest = np.abs(codes.astype(float)) + 0.5
        values = (
            np.copysign(np.take(magnitudes, np.where(nearest < len(magnitudes), nearest, 0).astype(int)), codes) + zero
        )
    words = exact.read_words((values if dtype.kind == "f" else np.rint(values)).astype(dtype).tobytes(), dtype.itemsize)
    for word, mask in holes:
        words[mask.ravel()] = word
    return exact.patch(source, words)


def log_scale(source):
    first, growth, least, most, zero = numbers(source, 5)
    magnitudes = [0, first]
    for _ in range(source.count() - 2):
        v = magnitudes[-1]
        gap = growth * v
        limit = 2.0 ** math.frexp(v)[1] if gap > least else math.inf
        magnitudes.append(min(v + max(least, min(most, gap)), limit))
    return magnitudes, zero


@cache
def table(scale, shape):
    """Returns each slot's symbol, start and frequency."""
    width, mass, total = math.prod([0.04] + [1.1892] * scale), [0.0] * 129, 0.0
    for j in range(512):
        s = 0.0
        for x in (abs(j + o) / width for o in (-0.375, -0.125, 0.125, 0.375)):
            base = 1 + x / 8 if shape == 3 else 1 + x * x / (3, 7, 31)[shape]
            s += 1 / reduce(lambda b, _: b * b, range((1, 2, 4, 3)[shape]), base)
        mass[min(j, 128)] += s
        total += 2 * s if j else s
    owed, reach, frequency = 2 * mass[128] / total * 4096, 127, [0] * 256
    while reach > 1 and mass[reach] / total * 4096 < 0.25:
        owed, reach = owed + 2 * mass[reach] / total * 4096, reach - 1
    frequency[128], owed = max(1, math.floor(owed + 0.5)), 0
    for j in range(reach, 0, -1):
        owed += mass[j] / total * 4096
        frequency[j] = frequency[-j] = max(1, math.floor(owed + 0.5))
        owed = max(-0.5, owed - frequency[j])
    frequency[0] = 4096 - sum(frequency)
    starts = [0, *accumulate(frequency)]
    return [(symbol, starts[symbol], n) for symbol, n in enumerate(frequency) for _ in range(n)]


NEAR, FAR, SIDES = (0, 1), (-1, 2), (-1, 1)
EVEN_GROUPS = [
    [(k, 0, 0) for k in NEAR],
    [(k, u, 0) for u in SIDES for k in NEAR],
    [(k, 0, 0) for k in FAR],
    [(-2, 0, 0), (3, 0, 0)],
    [(k, u, 0) for u in SIDES for k in FAR],
    [(k, 0, t) for t in SIDES for k in NEAR],
    [(k, 0, t) for t in SIDES for k in FAR],
]
ABOVE = [[(0, -1, 0)], [(0, -1, -1), (0, -1, 1)]]
BEFORE = [[(-1, 0, 0)], [(-1, -1, 0), (-1, 0, -1), (-1, 0, 1), (-1, 1, 0)]]
SIZE_GROUPS = [*ABOVE, [(0, -1, -2), (0, -1, 2), (0, -2, -1), (0, -2, 0), (0, -2, 1)], *BEFORE]
MISS_GROUPS = [*ABOVE, [(0, -2, 0)], *BEFORE, [(-2, 0, 0)], [(-p, 0, 0) for p in (3, 4, 5, 6)]]


def weighted(groups, weights, at):
    return reduce(add, (reduce(add, map(at, group)) * f32(w) for group, w in zip(groups, weights, strict=False)))


def around(even, axis, shape):
    def at(offset):
        moves = (offset[2], *(offset[:2] if axis == 1 else offset[1::-1]))
        indices = (np.clip(np.arange(n) + d, 0, end - 1) for n, d, end in zip(shape, moves, even.shape, strict=True))
        return even[np.ix_(*indices)]

    return at


def earlier(values, i, shape, m):
    def at(offset):
        plane = shape[1] * shape[2]
        back = -(offset[0] * plane + offset[1] * shape[2] + offset[2])
        back = back if back >= m else plane * math.ceil(m / plane)
        return values[i - back] if i >= back else f32(0)

    return at


class Pyramid:
    def __init__(self, source):
        self.side, self.runs, self.escapes = (AdaptiveBits(source.section()) for _ in range(3))
        self.states = [source.word(4) for _ in range(8 << source.count())]
        self.source, self.turn, self.run, self.step, self.gain = source, 0, self.runs.uint("run"), 0, 1
        self.a, self.b = {axis: [-32, 0, 0, 0, 0] for axis in (1, 2)}, {axis: [0] * 7 for axis in (1, 2)}
        self.tables = [(4 + 4 * c // 3, 1) for c in range(31)] + [(11, 0)]

    def read_step(self):
        self.step += self.side.int("step")
        return f32(self.step / 128)

    def decode(self, holes):
        return self.level(holes, 2)[0]

    def level(self, holes, axis):
        """Returns the values and sizes of a level whose next split is along that axis."""
        if holes[0].size == 1:
            step, sums = self.read_step(), accumulate(self.side.int("root") for _ in holes)
            return (f32(list(sums)) * step).reshape(holes.shape), np.zeros(holes.shape, f32)
        if holes.shape[axis] == 1:
            return self.level(holes, 3 - axis)
        even, odd = ((slice(None),) * axis + (slice(first, None, 2),) for first in (0, 1))
        values, sizes = np.empty(holes.shape, f32), np.empty(holes.shape, f32)
        values[even], sizes[even] = self.level(holes[even], 3 - axis)
        values[odd], sizes[odd] = self.band(values[even], sizes[even], holes[odd], axis)
        return values, sizes

    def read_changes(self, holes, axis):
        several = len(holes) > 1
        for weights, n in ((self.a[axis], 4 + several), (self.b[axis], 3 + 4 * several)) if holes.size >= 256 else ():
            for i in range(n):
                weights[i] += 2 * self.side.int("weight")
        changed = False
        for context, (scale, _) in enumerate(self.tables):
            if changed := not self.side.bit("stays", changed):
                scale, high = scale + self.side.int("scale"), self.side.bit("high")
                self.tables[context] = scale, 2 * high + self.side.bit("low", high)

    def band(self, even, even_sizes, holes, axis):
        self.gain *= 2
        shape, step = holes.shape, self.read_step()
        self.read_changes(holes, axis)
        activity = weighted(EVEN_GROUPS, (2.5 / self.gain, 2 / self.gain), around(even_sizes, axis, shape))
        activity = np.pad(np.where(holes, f32(-(2.0**100)), activity).ravel(), (0, -holes.size % 8))
        near = np.array((1.75, 1.125, 0.5, 2.25, 0.875) if len(holes) > 1 else (3, 2, 1)) / self.gain
        b = np.array(self.b[axis][: 7 if len(holes) > 1 else 3]) / 256
        sizes, misses = [], []
        for first in range(0, holes.size, 8):
            levels = [weighted(SIZE_GROUPS, near, earlier(sizes, first + i, shape, 8)) for i in range(8)]
            z = (np.maximum(0, f32(levels) + activity[first : first + 8]) + f32(1)).view(np.uint32) - 0x3F800000
            for residual in self.vector(np.minimum(30, 3 * z >> 23)):
                predicted = weighted(MISS_GROUPS, b, earlier(misses, len(misses), shape, 1))
                misses.append(predicted + f32(6144) - f32(6144) + f32(residual) * step)
                sizes.append(f32(abs(residual) * self.gain))
        a0, a1, a2, a3, a4 = self.a[axis]
        f = a0 - 3 * a1 - 2 * a3 - 2 * a4
        weights = np.array([256 - f - a1 - 2 * a2, a2 - a3, f, a1, a3, -a4, a4][: 7 if a4 else 5]) / 512
        misses, sizes = (f32(part[: holes.size]).reshape(shape) for part in (misses, sizes))
        return weighted(EVEN_GROUPS, weights, around(even, axis, shape)) + misses, sizes

    def vector(self, contexts):
        if not contexts.any():
            if self.run:
                self.run -= 1
                return [0] * 8
            contexts, self.run = [31] * 8, self.runs.uint("run")
        residuals = []
        for lane, context in enumerate(contexts, self.turn):
            x = self.states[lane]
            symbol, start, frequency = table(*self.tables[context])[x % 4096]
            x = frequency * (x >> 12) + x % 4096 - start
            self.states[lane] = x if x >> 16 else x << 16 | self.source.word(2)
            residuals.append(self.escapes.int("escape") if symbol == 128 else exact.wrap_signed(symbol, 8))
        self.turn = (self.turn + 8) % len(self.states)
        return residuals


@pytest.mark.parametrize("name", [name for name in DIGESTS if name.startswith(("lossy-default-", "lossy-fast-"))])
def test_kept_lossy_stream_decodes(name, monkeypatch):
    monkeypatch.setattr(exact, "payload", payload)
    assert hashlib.sha256(exact.decode((KEPT / f"{name}.gp").read_bytes())).hexdigest() == DIGESTS[name]


def test_the_dead_zone_decodes(monkeypatch):
    monkeypatch.setattr(exact, "payload", payload)
    stream = (SUITE / "lossy-default-dead-zone.gp").read_bytes()
    assert exact.decode(stream) == gridpress.decode(stream).tobytes()
