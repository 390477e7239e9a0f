"""A slow decoder for exact streams, written from docs/format.md alone, in its order and with its names.

It shares nothing with gridpress, so that it fails where the document does. Words are uint64 whatever their size.
"""

import hashlib
import itertools
import lzma
import math
import struct
import zlib
from collections.abc import Iterator
from itertools import accumulate, pairwise
from operator import mul
from typing import NamedTuple

import numpy as np
import xxhash
import zstandard

TYPES = [np.dtype(f"<{code}") for code in ("u1", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f4", "f8")]
BLOCK_VALUES = 1 << 22
FEW_POINTS = 640
ZSTD = 1

# Notation


class Bytes:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self.position = 0

    def left(self) -> int:
        return len(self.data) - self.position

    def take(self, size: int) -> bytes:
        require(size <= self.left(), "the data ends early")
        self.position += size
        return self.data[self.position - size : self.position]

    def byte(self) -> int:
        return self.word(1)

    def word(self, size: int) -> int:
        return int.from_bytes(self.take(size), "little")

    def count(self) -> int:
        byte = self.byte()
        return byte if byte < 128 else byte - 128 + (self.count() << 7)

    def counts(self) -> Iterator[int]:
        while self.left():
            yield self.count()

    def section(self) -> bytes:
        return self.take(self.count())


class Bits:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self.position = 0

    def bits(self, n: int) -> int:
        start, skip = divmod(self.position, 8)
        self.position += n
        require(self.position <= 8 * len(self.data), "a bit stream ends early")
        return (int.from_bytes(self.data[start : (self.position + 7) // 8], "little") >> skip) & ((1 << n) - 1)

    def golomb(self, k: int) -> int:
        width = k
        while not self.bits(1):
            width += 1
        return (1 << width) + self.bits(width) - (1 << k)

    def signed(self, k: int) -> int:
        return unzigzag(self.golomb(k))


class Stripes:
    """A queue is an integer with a leading 1, which tells how many bits there are."""

    AT_REST = 0b10

    def __init__(self, data: bytes, points: int) -> None:
        lanes = 1 if points <= FEW_POINTS else 16
        head = Bits(data)
        self.queues = [self.AT_REST] * lanes
        if data:
            for lane in range(lanes):
                length = 32 - head.bits(5)
                self.queues[lane] = 1 << length | head.bits(length)
        self.words = Bytes(data[math.ceil(head.position / 8) :])

    def stripe(self, i: int, n: int) -> int:
        require(0 <= n <= 31, f"a stripe of {n} bits")
        lane = i % len(self.queues)
        queue = self.queues[lane]
        if queue.bit_length() - 1 <= n:
            queue = queue << 32 | self.words.word(4)
        staying = queue.bit_length() - 1 - n
        self.queues[lane] = 1 << staying | queue % (1 << staying)
        return (queue >> staying) - (1 << n)

    def finish(self) -> None:
        require(not self.words.left(), "stripes have words left over")
        require(set(self.queues) == {self.AT_REST}, "a queue of stripes does not end as one bit, a 0")


def read_stripes(data: bytes, holes: np.ndarray, n: int) -> np.ndarray:
    """Return stripe(i, n) for each point i that is no hole, and 0 for the holes."""
    stripes = Stripes(data, holes.size)
    values = [0 if hole else stripes.stripe(i, n) for i, hole in enumerate(holes.flat)]
    stripes.finish()
    return as_words(values)


def require(condition: bool, fault: str) -> None:
    if not condition:
        raise ValueError(fault)


def unzigzag(z: int) -> int:
    return (z >> 1) ^ -(z & 1)


def wrap_signed(value: int, bits: int) -> int:
    half = 1 << (bits - 1)
    return (value + half) % (2 * half) - half


def clamp(value: float, lowest: float, highest: float) -> float:
    return min(max(value, lowest), highest)


def as_words(values: list[int]) -> np.ndarray:
    return np.array([value % (1 << 64) for value in values], np.uint64)


def read_words(data: bytes, size: int) -> np.ndarray:
    return np.frombuffer(data, f"<u{size}").astype(np.uint64)


# The stream


class Shape(NamedTuple):
    planes: int
    rows: int
    cols: int


def decode(data: bytes) -> bytes:
    """Return the bytes of the array in a stream."""
    source = Bytes(data)
    require(source.take(3) == b"GP\x01", "not a stream of format 1")
    flags = source.byte()
    require(flags & 15 < len(TYPES) and not flags & 128, f"unknown type or flag in {flags:#x}")
    dtype = TYPES[flags & 15]
    lengths = [source.count() for _ in range(source.byte())]
    if flags & 64:
        source.section()
    check = xxhash.xxh3_64_intdigest(data[: source.position]) % (1 << 32)
    require(source.word(4) == check, "header check mismatch")

    blocks = []
    for index, block_lengths in enumerate(block_shapes(lengths)):
        content = Bytes(source.section())
        block = payload(content, dtype, as_planes(*block_lengths)).astype(f"<u{dtype.itemsize}")
        require(not content.left(), f"block {index}: its payload has bytes left over")
        if flags & 32:
            size, checksum = 32, int.from_bytes(hashlib.sha256(block.tobytes()).digest(), "little")
        else:
            size, checksum = 8, xxhash.xxh3_64_intdigest(block.tobytes())
        require(source.word(size) == checksum ^ index, f"block {index}: checksum mismatch")
        if flags & 16:
            block = block.byteswap()
        blocks.append(block.tobytes())
    require(not source.left(), "bytes follow the last block")
    return b"".join(blocks)


def block_shapes(lengths: list[int]) -> list[list[int]]:
    if 0 in lengths:
        return []
    if math.prod(lengths) <= BLOCK_VALUES:
        return [lengths]
    axis = max(a for a in range(len(lengths)) if math.prod(lengths[a:]) > BLOCK_VALUES)
    length, *after = lengths[axis:]
    pieces = math.ceil(length / (BLOCK_VALUES // math.prod(after)))
    piece = math.ceil(length / pieces)
    return [[min(piece, length - start), *after] for start in range(0, length, piece)] * math.prod(lengths[:axis])


# Payloads


def payload(source: Bytes, dtype: np.dtype, shape: Shape) -> np.ndarray:
    n, size = math.prod(shape), dtype.itemsize
    method = source.byte()
    if method == 0:
        return read_words(source.take(n * size), size)
    if method == 1:
        return np.full(n, source.word(size), np.uint64)
    if method == 2:
        coder = source.byte()
        if source.byte() == 0:
            return read_words(coded(source, coder, n * size), size)
        distances = lorenzo_mode(source)
        return as_words(lorenzo(byte_planes(source, coder, n), distances, 8 * size))
    if method == 3:
        twins = list(zstd_counts(source))
        kept = twins.count(0)
        originals = iter(payload(source, dtype, shape._replace(planes=kept)).reshape(kept, -1))
        planes = []
        for back in twins:
            planes.append(planes[-back] if back else next(originals))
        return np.concatenate(planes)
    if method == 4:
        return widen(payload(source, np.dtype("<f4"), shape).astype(np.uint32))
    if method == 9:
        return payload(source, dtype, as_planes(shape.cols, shape.planes, shape.rows)).reshape(shape.cols, -1).T.ravel()
    if method == 10:
        return interpolated(source, shape).view("<u4").astype(np.uint64).ravel()
    if method == 11:
        cols = source.count()
        return payload(source, dtype, as_planes(shape.planes, shape.rows, shape.cols // cols, cols))
    if method == 12:
        return parts(source, dtype, shape)
    if method == 13:
        return copies(source, dtype)
    if method == 14:
        return extrapolated(source, dtype, shape)
    if method == 15:
        runs = source.count()
        lengths = [length + 1 for length in zstd_counts(source)]
        return np.repeat(payload(source, dtype, Shape(1, 1, runs)), lengths)
    if method == 16:
        return unfolded(source, dtype, shape)
    require(method <= 8, f"unknown method {method}")
    return field(source, method, dtype, shape)


def unfolded(source: Bytes, dtype: np.dtype, shape: Shape) -> np.ndarray:
    points = layout_of_grid(source, shape.cols)
    faces, rows, cols = points.shape
    layers = shape.planes * shape.rows
    axes = points.shape if layers == 1 else (shape.planes, shape.rows, faces * rows, cols)
    cells = payload(source, dtype, as_planes(*axes)).reshape(layers, *points.shape)
    words = np.empty((layers, shape.cols), np.uint64)
    words[:, points[points >= 0]] = cells[:, points >= 0]
    return words.ravel()


def layout_of_grid(source: Bytes, p: int) -> np.ndarray:
    """Returns the point at each face, row and column, or -1 for padding."""
    kind = source.count()
    if kind == 0:
        side = max(2**k for k in range(12) if p % 4**k == 0)
        side //= 2 if p == 3 * side**2 and side > 1 else 1
        f, r, c = np.indices((p // side**2, side, side))
        return f * side**2 + sum((c >> k & 1) << 2 * k | (r >> k & 1) << 2 * k + 1 for k in range(12))
    if kind == 1:
        side = math.isqrt(p // 12)
        f, r, c = np.indices((12, side, side))
        i = (f // 4 + 2) * side - 1 - r - c
        q = np.minimum(np.minimum(i, side), 4 * side - i)
        caps = [i < side, i > 3 * side]
        b = np.select(caps, [2 * i * (i - 1), p - 2 * q * (q + 1)], 2 * side * (side - 1) + 4 * side * (i - side))
        s = np.select(caps, [1, 1], (i + side + 1) % 2)
        return b + ((2 * (f % 4) + 1 - f // 4 % 2) * q + c - r - s) % (8 * q) // 2
    if kind == 2:
        rows = (math.isqrt(p + 81) - 9) // 2
        f, r, c = np.indices((4, rows, rows + 9))
        w, k = 5 + r, rows - r
        return np.where(c < w, 2 * r * (r + 9) + f * w + c, p - 2 * k * (k + 9) + f * (rows + 9 - w) + c - w)
    require(kind == 3, f"unknown kind of grid {kind}")
    bands = [(source.count(), source.count()) for _ in range(source.count())]
    lengths = np.array([length for length, rows in bands for _ in range(rows)])[None, :, None]
    c = np.arange(max(length for length, _ in bands))
    return np.where(c < lengths, lengths.cumsum(1) - lengths + c, -1)


def interpolated(source: Bytes, shape: Shape) -> np.ndarray:
    spacing = source.byte()
    cells = [math.ceil((points - 1) / spacing) for points in shape[1:]]
    axes = [[j * (points - 1) // m for j in range(m + 1)] for points, m in zip(shape[1:], cells, strict=True)]
    plane = np.zeros(shape[1:], np.float32)
    period = middle = None
    while True:
        rows, cols = axes
        words = payload(Bytes(source.section()), np.dtype("<f4"), Shape(1, len(rows), len(cols)))
        nodes = words.astype("<u4").view("<f4").reshape(len(rows), -1) + angles_or_zeros(plane[np.ix_(rows, cols)])
        if period is None:
            angles = nodes[abs(nodes) < 512].astype(np.float64)
            period = 360 if np.ptp(angles) > 180 else 0
            middle = 0 if angles.min() < 0 else period / 2
        lines = between_nodes(angles_or_zeros(nodes).astype(np.float64).T, cols, period).T
        values = near(between_nodes(lines, rows, period), middle, period)
        plane[rows[0] : rows[-1] + 1, cols[0] : cols[-1] + 1] = (values + 3 * 2**36) - 3 * 2**36
        plane[np.ix_(rows, cols)] = nodes
        if not source.left():
            return plane
        spans = [axis[source.count() : source.count() + 1] for axis in axes]
        axes = [sorted({*span, *((a + b) // 2 for a, b in itertools.pairwise(span))}) for span in spans]


def angles_or_zeros(values: np.ndarray) -> np.ndarray:
    return np.where(abs(values) < 512, values, np.float32(0))


def near(x: np.ndarray, y: np.ndarray | float, period: int) -> np.ndarray:
    return x - np.rint((x - y) * (1 / 360)) * period


def between_nodes(nodes: np.ndarray, axis: list[int], period: int) -> np.ndarray:
    """Interpolate along the first axis."""
    lines = []
    for x in range(axis[0], axis[-1] + 1):
        cell = sum(point <= x for point in axis[:-1]) - 1
        first = min(max(cell - 1, 0), len(axis) - 4)
        points = axis[first : first + 4]
        total = 0.0
        for t, line in zip(points, nodes[first:], strict=False):
            weight = math.prod(x - u for u in points if u != t) / math.prod(t - u for u in points if u != t)
            total = total + near(line, nodes[first + 1], period) * weight
        lines.append(total)
    return np.array(lines)


def as_planes(*lengths: int) -> Shape:
    *rest, rows, cols = [1, 1] + [length for length in lengths if length != 1]
    return Shape(math.prod(rest), rows, cols)


def parts(source: Bytes, dtype: np.dtype, shape: Shape) -> np.ndarray:
    layers, *layer = shape if shape.planes > 1 else shape[1:]
    decoded = []
    while layers:
        count = source.count()
        decoded.append(payload(Bytes(source.section()), dtype, as_planes(count, *layer)))
        layers -= count
    return np.concatenate(decoded)


def copies(source: Bytes, dtype: np.dtype) -> np.ndarray:
    symbols = list(zstd_counts(source))
    literals = iter(payload(source, dtype, as_planes(source.count(), source.count())).tolist())
    words, distance = [], 1
    for symbol in symbols:
        if symbol == 2:
            distance += 2
        elif symbol >= 3:
            distance = symbol - 2
        words.append(words[-distance] if symbol else next(literals))
    return as_words(words)


def extrapolated(source: Bytes, dtype: np.dtype, shape: Shape) -> np.ndarray:
    n, bits = math.prod(shape), 8 * dtype.itemsize
    up, left, drop, bias = source.count(), source.count(), source.count(), unzigzag(source.count())
    escapes = Bytes(source.section())
    lows = read_stripes(source.section(), np.zeros(n, bool), drop).tolist() if drop else [0] * n
    highs = [unzigzag(escapes.count() if z == 2**32 - 1 else z) for z in residuals(source, source.byte(), [False] * n)]
    misses = [(high << drop) + low + bias for high, low in zip(highs, lows, strict=True)]

    size = shape.rows * shape.cols
    starts = [(plane + p * shape.cols, p) for plane in range(0, n, size) for p in range(min(up + 1, shape.rows))]
    starts = starts if up else [(0, 0)]
    words = []
    for (start, p), (end, _) in pairwise([*starts, (n, 0)]):
        sums = misses[start:end]
        for _ in range(left + up - p):
            sums = [total % (1 << bits) for total in accumulate(sums)]
        for total in sums:
            if p:
                total += key_of(guess([words[-j * shape.cols] for j in range(1, p + 1)], dtype), dtype)
            words.append(word_of(total % (1 << bits), dtype))
    return as_words(words)


def guess(above: list[int], dtype: np.dtype) -> int:
    with np.errstate(all="ignore"):
        x = np.array(above, f"<u{dtype.itemsize}").view(dtype).astype(np.float64)
        total = np.float64(0)
        for j in range(2, len(x) + 1):
            total += (-1) ** (j + 1) * math.comb(len(x), j) * (x[j - 1] - x[0])
        value = x[0] + total
        return above[0] if np.isnan(value) else int(value.astype(dtype).view(f"<u{dtype.itemsize}"))


def key_of(float_word: int, dtype: np.dtype) -> int:
    top = 1 << (8 * dtype.itemsize - 1)
    return float_word ^ (2 * top - 1 if float_word & top else top)


def word_of(key: int, dtype: np.dtype) -> int:
    top = 1 << (8 * dtype.itemsize - 1)
    if dtype.kind == "u":
        return key
    return key ^ (2 * top - 1 if dtype.kind == "f" and not key & top else top)


def widen(singles: np.ndarray) -> np.ndarray:
    nan = np.isnan(singles.view(np.float32))
    words = np.where(nan, 0, singles.view(np.float32)).astype(np.float64).view(np.uint64)
    for i in np.flatnonzero(nan):
        single = int(singles[i])
        words[i] = single >> 31 << 63 | 0x7FF << 52 | (single & 0x7FFFFF) << 29
    return words


# Fields


class Lattice(NamedTuple):
    step: float
    offset: float
    scale: float
    divide: int
    first: int


def field(source: Bytes, method: int, dtype: np.dtype, shape: Shape) -> np.ndarray:
    flags = source.byte()
    if flags & 4:
        shape = Shape(1, shape.planes, shape.rows * shape.cols)
    mapping = Bytes(source.section())
    lattices = read_lattices(mapping) if method == 6 else []
    tables = []
    if flags & 8:
        tables = read_levels(Bytes(source.section()))
    masks = [(source.word(dtype.itemsize), read_mask(Bytes(source.section()), shape)) for _ in range(flags & 3)]
    holes = np.zeros(shape, bool)
    for _, mask in masks:
        holes |= mask

    ks = integers(source, holes, plane_steps(shape.planes, lattices, tables))
    if tables:
        shares = zip(tables, np.split(ks, len(tables)), strict=True)
        ks = np.concatenate([look_up(as_words(table), share) for table, share in shares])

    if method == 5:
        words = np.uint64(mapping.word(dtype.itemsize)) + ks * np.uint64(mapping.count())
    elif method == 6:
        words = map_lattices(mapping, lattices, ks, dtype)
    elif method == 7:
        words = look_up(read_dictionary(mapping, dtype), ks)
    else:
        words = map_floats(mapping, ks, holes, dtype)
    require(not mapping.left(), "the mapping has bytes left over")
    for word, mask in masks:
        words[mask.ravel()] = word
    return words


def look_up(table: np.ndarray, ks: np.ndarray) -> np.ndarray:
    return table[np.minimum(ks, len(table) - 1)]


def plane_steps(planes: int, lattices: list[Lattice], tables: list[list[int]]) -> np.ndarray:
    steps = np.ones(planes, np.float32)
    if len(lattices) == planes > 1:
        units = [each.step / each.scale if each.divide else each.step * each.scale for each in lattices]
        steps *= np.float32(np.clip(units, 1e-30, 1e30))
    if len(tables) == planes > 1:
        steps *= np.float32([t[-1] - t[0] + 1 for t in tables]) / np.float32([len(t) for t in tables])
    return steps


def read_mask(source: Bytes, shape: Shape) -> np.ndarray:
    coder = source.byte()
    if coder == 16:
        n = math.prod(shape)
        bitmap = np.frombuffer(skewed(source, math.ceil(n / 8)), np.uint8)
        return np.unpackbits(bitmap, count=n, bitorder="little").astype(bool).reshape(shape)
    symbols = list(reversed(coded(source, coder, source.count())))
    numbers = Bytes(coded(source, coder, source.count()))
    mask = np.zeros(shape, bool)
    for plane in range(shape.planes):
        if symbols[-1] == 0:
            symbols.pop()
            mask[plane] = mask[plane - 1]
            continue
        edges = [shape.cols]
        for row in mask[plane]:
            if symbols[-1] == 1:
                symbols.pop()
            else:
                edges = read_edges(symbols, numbers, edges)
            for edge in edges:
                row[edge:] ^= True
    require(not symbols and not numbers.left(), "a mask has bytes left over")
    return mask


def read_edges(symbols: list[int], numbers: Bytes, above: list[int]) -> list[int]:
    cols = above[-1]
    edges, j, last = [], 0, 0
    while last != cols:
        symbol = symbols.pop()
        if symbol == 2:
            j += 2
            continue
        if symbol == 3:
            edges.append(last + numbers.count())
            last = edges[-1] + numbers.count()
        else:
            move = symbol - 5
            if symbol == 4:
                move = numbers.count()
            last = above[min(j, len(above) - 1)] + unzigzag(move)
            j += 1
        edges.append(last)
    return edges


def read_levels(source: Bytes) -> list[list[int]]:
    number = source.count()
    counts = zstd_counts(source)
    tables = []
    for _ in range(number):
        distances = [next(counts) + 1 for _ in range(next(counts))]
        tables.append([total - 1 for total in accumulate(distances)])
    return tables


def read_lattices(source: Bytes) -> list[Lattice]:
    number = source.count()
    stream = Bits(source.section())
    step, offset, scale, first = 1.0, 0.0, 1.0, 0
    lattices = []
    for _ in range(number):
        step, offset, scale = (next_float(stream, before) for before in (step, offset, scale))
        divide = 0
        if scale != 1:
            divide = stream.bits(1)
        if length := stream.golomb(0):
            first = wrap_signed(first + unzigzag((1 << (length - 1)) + stream.bits(length - 1)), 32)
        lattices.append(Lattice(step, offset, scale, divide, first))
    return lattices


def next_float(stream: Bits, before: float) -> float:
    if not stream.bits(1):
        return before
    top = (int.from_bytes(struct.pack("<d", before), "little") >> 52) + stream.signed(1)
    length = stream.golomb(2)
    word = top << 52 | sum(stream.bits(1) << (51 - i) for i in range(length))
    return struct.unpack("<d", word.to_bytes(8, "little"))[0]


def map_lattices(source: Bytes, lattices: list[Lattice], ks: np.ndarray, dtype: np.dtype) -> np.ndarray:
    if entries := source.count():
        words = look_up(patch(source, lattice_words(lattices[0], np.arange(entries), dtype)), ks)
    else:
        shares = zip(lattices, np.split(ks, len(lattices)), strict=True)
        words = np.concatenate([lattice_words(lattice, share, dtype) for lattice, share in shares])
    return patch(source, words)


def lattice_words(lattice: Lattice, ks: np.ndarray, dtype: np.dtype) -> np.ndarray:
    values = (ks.astype(np.int32) + np.int32(lattice.first)).astype(np.float64) * lattice.step + lattice.offset
    if lattice.divide:
        values /= lattice.scale
    else:
        values *= lattice.scale
    return read_words(values.astype(dtype).tobytes(), dtype.itemsize)


def patch(source: Bytes, words: np.ndarray) -> np.ndarray:
    if size := source.count():
        gaps = Bytes(skewed(source, size)).counts()
        changes = Bytes(skewed(source, source.count())).counts()
        position = -1
        for gap, change in zip(gaps, changes, strict=True):
            position += gap + 1
            words[position] = (int(words[position]) + unzigzag(change)) % (1 << 64)
    return words


def read_grid_points(source: Bytes, dtype: np.dtype) -> list[int]:
    """Return the grid points' words."""
    r = source.count()
    require(1 <= r <= 4096, f"a grid of {r} points for each exponent")
    mantissas = grid_mantissas(r)
    doubles = []
    for number in accumulate(zstd_counts(source)):
        u = number - 2048 * r
        exponent, j = divmod(u if u >= 0 else -1 - u, r)
        require(exponent < 2048, f"point {number} is outside the grid")
        doubles.append((u < 0) << 63 | exponent << 52 | mantissas[j] << 32)
    return as_words(doubles).view(np.float64).astype(dtype).view(f"<u{dtype.itemsize}").tolist()


def grid_mantissas(r: int) -> list[int]:
    x = 0xB17217F7D1CF79AB // r
    g, t, i = 0, x, 1
    while t:
        g += t >> 1
        i += 1
        t = (t * x >> 64) // i
    v, mantissas = 1 << 62, []
    for _ in range(r):
        mantissas.append((v - (1 << 62) + (1 << 41)) >> 42)
        v += v * g >> 63
    return mantissas


def read_dictionary(source: Bytes, dtype: np.dtype) -> np.ndarray:
    ones = (1 << 8 * dtype.itemsize) - 1
    points = []
    if dtype.kind == "f" and Bytes(source.data).count() == 0:
        source.count()
        points = read_grid_points(source, dtype)
    keys = [total & ones for total in accumulate(zstd_counts(source))]
    if points:
        keys = sorted(keys + [key_of(word, dtype) for word in points])
    return as_words([word_of(key, dtype) for key in keys])


def read_lower_halves(source: Bytes, holes: np.ndarray) -> np.ndarray:
    z, data = source.byte(), source.section()
    if z:
        return read_stripes(data, holes, 32 - z) << np.uint64(z)
    require(len(data) == 4 * np.count_nonzero(~holes), "the lower halves are not one for each point that is no hole")
    halves = np.zeros(holes.size, np.uint64)
    halves[~holes.ravel()] = read_words(data, 4)
    return halves


def map_floats(source: Bytes, ks: np.ndarray, holes: np.ndarray, dtype: np.dtype) -> np.ndarray:
    if dtype.itemsize == 4:
        return map_upper_halves(source, ks, holes, 23)
    lower = read_lower_halves(source, holes)
    return map_upper_halves(source, ks, holes, 20) << np.uint64(32) | lower


def map_upper_halves(source: Bytes, ks: np.ndarray, holes: np.ndarray, m: int) -> np.ndarray:
    linear, shift, zeros, first = source.count(), source.byte(), source.byte(), unzigzag(source.count())
    stripes = Stripes(source.section(), holes.size)
    words = np.zeros(holes.size, np.uint64)
    for i in np.flatnonzero(~holes).tolist():
        k = wrap_signed(int(ks[i]) + first, 32)
        high = (k if k >= 0 else -k - 1) << shift
        below = 0 if linear == 1 else max(0, m + 1 - high.bit_length())
        width = shift + below
        magnitude = (high << below) + ((linear - 1 - below) << m)
        if width > m:
            magnitude, width = 0, 31
        words[i] = (magnitude + (stripes.stripe(i, width - zeros) << zeros)) % (1 << 32) | (k < 0) << 31
    stripes.finish()
    return words


# The integers


def integers(source: Bytes, holes: np.ndarray, steps: np.ndarray) -> np.ndarray:
    predictor, coder = source.byte(), source.byte()
    if predictor == 0:
        distances = lorenzo_mode(source)
        return as_words(lorenzo(residuals(source, coder, [False] * holes.size), distances, 32))
    if predictor == 5:
        centre = source.count()
        folded = residuals(source, coder, holes.ravel().tolist())
        return as_words([centre + unzigzag(z) if z < 2 * centre else z for z in folded])
    require(predictor in (1, 6), f"unknown predictor {predictor}")
    return fitted(source, coder, holes, steps, stacked=predictor == 6)


def lorenzo_mode(source: Bytes) -> tuple[int, int, int]:
    up, left = divmod(source.count(), 2)
    return left, up, source.count()


def lorenzo(zigzags: list[int], distances: tuple[int, int, int], bits: int) -> list[int]:
    values = [unzigzag(z) for z in zigzags]
    for distance in filter(None, distances):
        for i in range(distance, len(values)):
            values[i] += values[i - distance]
    return [value % (1 << bits) for value in values]


NEAR_TAPS = [(0, -1), (1, -1), (1, 0), (1, 1)]
FAR_TAPS = [(0, 0), (0, -1), (1, 0), (0, 1), (-1, 0), (1, 1)]


def fitted(source: Bytes, coder: int, holes: np.ndarray, steps: np.ndarray, stacked: bool) -> np.ndarray:
    low_bits = np.uint64(0)
    if drop := source.byte():
        low_bits = read_stripes(source.section(), holes, drop)
    lags = [lag for lag in (source.count(), source.count()) if lag]
    group_rows = source.count()
    row_weights = list(read_weights(Bits(source.section()), Shape(*holes.shape), group_rows, lags, steps))
    padded = np.pad(holes, [(0, 0), (1, 0), (0, 1)], constant_values=True)
    x = predict(padded, residuals(source, coder, padded.ravel().tolist()), lags, row_weights, stacked)
    return as_words(x).reshape(padded.shape)[:, 1:, :-1].ravel() << np.uint64(drop) | low_bits


def read_weights(stream: Bits, shape: Shape, group_rows: int, lags: list[int], steps: np.ndarray) -> Iterator[list]:
    """Yield the weights as they count on each row of cells, the rows of padding too."""
    near, far = 2 * len(NEAR_TAPS), 2 * len(FAR_TAPS)
    weights = [0] * (near + far * len(lags))
    weights[4] = 1024
    for plane in range(shape.planes):
        yield []
        ratios = np.repeat(np.float32([step_ratio(steps, plane, lag) for lag in lags]), far)
        for row in range(shape.rows):
            if group_rows < shape.rows:
                starts = row % group_rows == 0
            else:
                starts = row == 0 and (plane == 0 or (plane - 1) % (group_rows // shape.rows) == 0)
            if starts:
                weights = [clamp(weight + stream.signed(6), -8191, 8191) for weight in weights]
            yield weights[:near] + [clamp(int(w), -8191, 8191) for w in np.float32(weights[near:]) * ratios]


def step_ratio(steps: np.ndarray, plane: int, lag: int) -> float:
    if plane < lag:
        return 0
    ratio = steps[plane - lag] / steps[plane]
    if ratio > 256:
        return 0
    return ratio


def predict(
    padded: np.ndarray, zigzags: list[int], lags: list[int], row_weights: list[list], stacked: bool
) -> list[int]:
    stride = padded.shape[2]
    backs = [u * stride - r for u, r in NEAR_TAPS]
    backs += [lag * padded[0].size + u * stride - r for lag in lags for u, r in FAR_TAPS]
    # A negative index finds the margin at a list's end, which stands for the cells before the first.
    margin = max(backs)
    hole = padded.ravel().tolist() + [True] * margin
    x = [0] * len(hole)
    gradients = [0] * (2 * len(hole))
    taps = [axis - 2 * back for back in backs for axis in (0, 1)]
    for i, zigzag in enumerate(zigzags):
        if stacked and i >= padded[0].size and i % padded[0].size < stride:
            x[i] = x[i - padded[0].size + stride]
            continue
        if hole[i]:
            x[i] = x[i - stride]
            continue
        if hole[i - 1]:
            x[i] = (x[i - stride] + unzigzag(zigzag)) % (1 << 20)
        else:
            total = sum(map(mul, row_weights[i // stride], [gradients[2 * i + tap] for tap in taps]))
            x[i] = (x[i - 1] + unzigzag(zigzag) + ((512 + total) >> 10)) % (1 << 20)
            gradients[2 * i] = wrap_signed(x[i] - x[i - 1], 16)
        if not hole[i - stride]:
            gradients[2 * i + 1] = wrap_signed(x[i] - x[i - stride], 16)
    return x[: len(zigzags)]


# Entropy coders


def residuals(source: Bytes, coder: int, skipped: list[bool]) -> list[int]:
    if coder == 16:
        return rans(source, skipped)
    if coder == 17:
        return packed(source, len(skipped))
    if coder == 18:
        return rice(source, skipped)
    return byte_planes(source, coder, len(skipped))


def rans(source: Bytes, skipped: list[bool]) -> list[int]:
    n = len(skipped)
    head, words, stripes = Bits(source.section()), Bytes(source.section()), Stripes(source.section(), n)
    mantissa, lanes, precision, coarse = head.bits(2), 4 << head.bits(3), head.bits(3) + 7, head.bits(2)
    lowest, highest, first_magnitude, distance = head.bits(6), head.bits(6), 8 * head.bits(5), head.golomb(6) + 130
    number = highest - lowest + 1
    require(mantissa <= 2, f"a rANS mantissa of {mantissa}")
    require(lanes <= (8 if n <= FEW_POINTS else 64), f"{lanes} rANS lanes for {n} residuals")
    require(precision <= 12, f"a rANS precision of {precision}")
    require(number > 0 and max(highest, number) < 64 >> coarse, f"rANS tables {lowest} to {highest}, coarse {coarse}")
    require((number + 1) << precision <= 1 << 16, f"{number} rANS tables of precision {precision}")
    require(distance <= 1 << 16, f"a rANS distance of {distance}")
    tables = {table: read_slots(head, precision) for table in range(lowest, highest + 1)}
    states = [(1 << (w := head.bits(4) + 15)) + head.bits(w) for _ in range(lanes)]

    # A negative index finds the margin at the list's end, which stands for the history before the first.
    h = [first_magnitude] * (n + distance + 2)
    result = [0] * n
    for i, skip in enumerate(skipped):
        magnitude = magnitude_above(h, i - distance)
        if skip:
            h[i] = magnitude
            continue
        table = tables[clamp(magnitude >> (2 + coarse), lowest, highest)]
        x = states[i % lanes]
        token, frequency, past_first = table[x % (1 << precision)]
        x = frequency * (x >> precision) + past_first
        if x < 1 << 15:
            x = x << 16 | words.word(2)
        states[i % lanes] = x
        width = max(token >> mantissa, 1) - 1
        base = token - (width << mantissa)
        result[i] = base << width | stripes.stripe(i, width)
        h[i] = mean(magnitude, min(8 * width + (0, 13, 18, 21, 23, 25, 27, 29)[base], 254))
    require(set(states) == {1 << 15}, "a rANS state does not end as 2^15")
    require(not words.left(), "rANS has words left over")
    stripes.finish()
    return result


RICE_CODES = [
    [0, 0, 0, 0, 0, 0, 0, 0, 2, 2, 4, 5, 6],
    [0, 0, 0, 0, 1, 1, 2, 2, 4, 5, 6],
    [0, 0, 1, 1, 1, 2, 2, 4, 5, 6],
    [0, 0, 1, 2, 3, 4, 5, 6],
]


def rice(source: Bytes, skipped: list[bool]) -> list[int]:
    head, tokens, words, escapes = (
        Bits(source.section()),
        Bits(source.section()),
        Bytes(source.section()),
        Bytes(source.section()),
    )
    extras = RICE_CODES[head.bits(2)]
    starts = [0, *accumulate(1 << extra for extra in extras)]
    first_magnitude, distance, plane = 8 * head.bits(5), head.golomb(6) + 66, head.golomb(6)
    # A queue is an integer with a leading 1, which tells how many bits there are.
    queues = [1 << (length := head.bits(4)) | head.bits(length) for _ in range(32)]

    h = [first_magnitude] * (len(skipped) + distance + 2)
    result = [0] * len(skipped)
    for i, skip in enumerate(skipped):
        magnitude = magnitude_above(h, i - distance)
        if plane and i >= 64 * math.ceil(plane / 64):
            magnitude = mean(magnitude, h[i - plane])
        if skip:
            h[i] = magnitude
            continue
        shift = min(max(magnitude - 7, 0) // 8, 15)
        token = 0
        while not tokens.bits(1):
            token += 1
        h[i] = mean(magnitude, 8 * shift + (0, 9, 19, 31, 42, 52, 60, 66, 70)[starts[token].bit_length()])
        if token == len(extras):
            result[i] = escapes.count()
            continue
        width, queue = shift + extras[token], queues[i % 32]
        require(width <= 15, f"{width} low bits")
        if queue.bit_length() - 1 < width:
            queue = queue << 16 | words.word(2)
        staying = queue.bit_length() - 1 - width
        queues[i % 32] = 1 << staying | queue % (1 << staying)
        result[i] = (starts[token] << shift) + (queue >> staying) - (1 << width)
    require(set(queues) == {1} and not words.left() and not escapes.left(), "Rice has bits left over")
    return result


def magnitude_above(h: list[int], u: int) -> int:
    return mean(mean(h[u - 1], h[u + 1]), mean(mean(h[u - 2], h[u + 2]), h[u]))


def mean(a: int, b: int) -> int:
    return (a + b + 1) >> 1


def read_slots(head: Bits, precision: int) -> list[tuple[int, int, int]]:
    """Return, for each slot of a table, its token, the token's frequency, and how far it is past the token's first."""
    squares, root = {}, 0
    for token in range(head.golomb(4) + 1):
        root += head.signed(0 if root < 3 else 1 if root < 10 else 3)
        if root:
            squares[token] = root * root
    spare, total = (1 << precision) - len(squares), sum(squares.values())
    slots = []
    for i, (token, partial) in enumerate(zip(squares, accumulate(squares.values()), strict=True), 1):
        frequency = i + partial * spare // total - len(slots)
        slots += [(token, frequency, past_first) for past_first in range(frequency)]
    return slots


def packed(source: Bytes, n: int) -> list[int]:
    widths = skewed(source, math.ceil(n / 16))
    classes = [min(width, 4) for width in widths]
    tops = {number: Bytes(skewed(source, 4 * classes.count(number))) for number in (1, 2, 3, 4)}
    lows = [max(width - 2, 0) for width in widths]
    rounds, rest = divmod(sum(lows), 32)
    streams = [Bits(b"") for _ in range(16)]
    for size in [4] * rounds + [math.ceil(rest / 8)]:
        for stream in streams:
            stream.data += source.take(size)
    result = []
    for number, low in zip(classes, lows, strict=True):
        top = 0
        if number:
            top = tops[number].word(4)
        result += [(top >> 2 * i & 3) << low | stream.bits(low) for i, stream in enumerate(streams)]
    return result[:n]


def byte_planes(source: Bytes, coder: int, n: int) -> list[int]:
    result = np.zeros(n, np.uint64)
    for plane in range(source.byte()):
        result |= read_words(coded(source, coder, n), 1) << np.uint64(8 * plane)
    return result.tolist()


def zstd_counts(source: Bytes) -> Iterator[int]:
    return Bytes(coded(source, ZSTD, source.count())).counts()


def skewed(source: Bytes, size: int) -> bytes:
    if not size:
        return b""
    return coded(source, source.byte(), size)


def coded(source: Bytes, coder: int, size: int) -> bytes:
    data = source.section()
    if len(data) == size:
        return data
    if coder == ZSTD:
        data = zstandard.decompress(data, size)
    elif coder == 2:
        data = zlib.decompress(data)
    elif coder == 3:
        pieces = Bytes(data)
        data = b"".join(huff(pieces.section(), min(size - start, 65536)) for start in range(0, size, 65536))
    elif coder == 4:
        data = lzma.decompress(data, lzma.FORMAT_RAW, filters=[{"id": lzma.FILTER_LZMA2, "dict_size": 4 << 20}])
    else:
        require(coder in (5, 6), f"unknown coder {coder}")
        data = binary(data, size, uses_byte_before=coder == 6)
    require(len(data) == size, f"coder {coder} gave {len(data)} bytes, not {size}")
    return data


def huff(piece: bytes, size: int) -> bytes:
    if len(piece) == size:
        return piece
    if len(piece) == 1:
        return piece * size
    # RFC 8878: a frame with a window of 128 KiB and one compressed block, of literals in four streams and no sequences.
    block = (2 | 3 << 2 | size << 4 | len(piece) << 22).to_bytes(5, "little") + piece + b"\0"
    block_header = (1 | 2 << 1 | len(block) << 3).to_bytes(3, "little")
    return zstandard.decompress(zstandard.FRAME_HEADER + bytes([0, 7 << 3]) + block_header + block, size)


def binary(data: bytes, size: int, uses_byte_before: bool) -> bytes:
    low, high, code = 0, 0xFFFFFFFF, int.from_bytes(data[:4].ljust(4, b"\0"), "big")
    following = iter(data[4:])
    models = {}
    result = bytearray()
    for _ in range(size):
        before = result[-1] if result and uses_byte_before else 0
        so_far = 1  # the leading 1 tells how many bits there are
        while so_far < 256:
            lean, seen = models.get((before, so_far), (0, 0))
            middle = low + (((high - low) * (lean + 32768)) >> 16)
            bit = code <= middle
            low, high = (low, middle) if bit else (middle + 1, high)
            lean += (((32640 if bit else -32640) - lean) * (32768 // (seen + 2)) + 16384) >> 15
            models[before, so_far] = lean, min(seen + 1, 126)
            so_far = so_far << 1 | bit
            while low >> 24 == high >> 24:
                low, high = low << 8 & 0xFFFFFFFF, high << 8 & 0xFFFFFFFF | 255
                code = code << 8 & 0xFFFFFFFF | next(following, 0)
        result.append(so_far - 256)
    return bytes(result)
