"""Writes the small GRIB files of this folder with ecCodes, and what ecCodes reads from them: python generate.py.

It also needs OpenJPEG's opj_compress, and pyproj for the grids that ecCodes cannot place.
"""

import json
import struct
import subprocess
import tempfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import eccodes
import numpy as np
import pyproj
from numpy.typing import NDArray

MISSING = 1e36
Keys = dict[str, Any]
Doubles = NDArray[np.float64]


def weather(nx: int, ny: int, seed: int = 0, noise: float = 0.3) -> Doubles:
    """Waves with noise, cut off above and below so that there are flat parts at both ends of the range."""
    y, x = np.mgrid[:ny, :nx]
    waves = 12 * np.sin(x / 9 + seed) * np.cos(y / 7) + np.random.default_rng(seed).normal(0, noise, (ny, nx))
    return 280 + np.clip(waves, -7, 9).ravel()


def with_holes(values: Doubles) -> Doubles:
    index = np.arange(values.size)
    return np.where((index % 211 > 130) | (index % 17 == 3), MISSING, values)


def message(values: Doubles, keys: Keys, sample: str = "GRIB2") -> bytes:
    handle = eccodes.codes_grib_new_from_samples(sample)
    keys = {"missingValue": MISSING} | keys
    packing = keys.pop("packingType", None)
    after = {
        key: keys.pop(key)
        for key in list(keys)
        if key.startswith(("ccsds", "typeOfCompression", "target", "orderOf", "precision"))
    }
    for key, value in keys.items():
        if value is None:
            eccodes.codes_set_missing(handle, key)
        else:
            (eccodes.codes_set_array if isinstance(value, list) else eccodes.codes_set)(handle, key, value)
    eccodes.codes_set_values(handle, values)
    if packing:
        for key, value in ({"packingType": packing} | after).items():
            eccodes.codes_set(handle, key, value)
        eccodes.codes_set_values(handle, values)
    data: bytes = eccodes.codes_get_message(handle)
    eccodes.codes_release(handle)
    return data


def corners(lat1: float, lon1: float, lat2: float | None = None, lon2: float | None = None) -> Keys:
    names = (f"{axis}Of{end}GridPointInDegrees" for end in ("First", "Last") for axis in ("latitude", "longitude"))
    return {name: angle for name, angle in zip(names, (lat1, lon1, lat2, lon2), strict=True) if angle is not None}


def regular(nx: int, ny: int, scanning: int = 0, west: float = 350, step: float = 0.25) -> Keys:
    lats = [60, 60 - step * (ny - 1)][:: -1 if scanning & 64 else 1]
    lons = [west, (west + step * (nx - 1)) % 360][:: -1 if scanning & 128 else 1]
    steps = {"iDirectionIncrementInDegrees": step, "jDirectionIncrementInDegrees": step}
    return {"Ni": nx, "Nj": ny, "scanningMode": scanning} | steps | corners(lats[0], lons[0], lats[1], lons[1])


def field(nx: int = 5, ny: int = 4, *, seed: int = 0, holes: bool = False, **keys: Any) -> bytes:
    values = weather(nx, ny, seed)
    keys = regular(nx, ny) | {"bitsPerValue": 12, "bitmapPresent": int(holes)} | keys
    return message(with_holes(values) if holes else values, keys)


def section(number: int, body: bytes) -> bytes:
    return struct.pack(">IB", len(body) + 5, number) + body


def sections(data: bytes) -> dict[int, bytes]:
    found, at = {}, 16
    while at < len(data) - 4:
        size, number = struct.unpack_from(">IB", data, at)
        found[number], at = data[at : at + size], at + size
    return found


def join(*parts: bytes) -> bytes:
    body = b"".join(parts)
    return b"GRIB\0\0\0\2" + struct.pack(">Q", len(body) + 20) + body + b"7777"


def packings() -> Iterator[bytes]:
    for bits in (1, 7, 16, 25, 26, 32):
        yield field(37, 13, bitsPerValue=bits)
    yield field(37, 13, holes=True)
    yield message(np.full(20, 2.5), regular(5, 4))
    for precision in (1, 2):
        yield field(9, 7, packingType="grid_ieee", precision=precision)
    for order in (1, 2):
        yield field(67, 41, packingType="grid_complex_spatial_differencing", orderOfSpatialDifferencing=order)
    for packing in ("grid_complex", "grid_complex_spatial_differencing"):
        yield field(67, 41, packingType=packing, holes=True)
        yield message(
            with_holes(weather(67, 41)),
            regular(67, 41) | {"bitsPerValue": 12, "bitmapPresent": 0, "packingType": packing},
        )
    for bits in (2, 8, 16, 24, 32):
        yield field(71, 61 if bits < 24 else 9, packingType="grid_ccsds", bitsPerValue=bits)
    yield field(41, 31, packingType="grid_ccsds", ccsdsBlockSize=16, ccsdsRsi=7, holes=True)
    for bits in (8, 16, 24, 32):
        yield field(47, 13, packingType="grid_png", bitsPerValue=bits)
    # ecCodes writes neither run lengths nor several fields in a message, but reads them.
    plain, masked = sections(field(5, 4)), sections(field(5, 4, holes=True))
    levels = section(5, struct.pack(">IHBHHB3H", 20, 200, 4, 3, 3, 0, 10, 20, 50))
    yield join(plain[1], plain[3], plain[4], levels, plain[6], section(7, bytes.fromhex("14506236")))
    yield join(*masked.values(), masked[4], masked[5], section(6, b"\xfe"), masked[7])


def jpeg2000() -> Iterator[bytes]:
    for nx, ny, bits in ((2, 2, 8), (1, 70, 8), (70, 1, 8), (3, 5, 20), (33, 32, 16), (65, 66, 3), (141, 131, 8)):
        yield field(nx, ny, packingType="grid_jpeg", bitsPerValue=bits)
    yield field(67, 41, packingType="grid_jpeg", holes=True)
    yield field(67, 41, packingType="grid_jpeg", typeOfCompressionUsed=1, targetCompressionRatio=8)
    wide = with_holes(np.linspace(0, 1, 400 * 200) ** 2)  # one row of more than a precinct
    yield message(wide, regular(400, 200) | {"bitsPerValue": 6, "bitmapPresent": 1, "packingType": "grid_jpeg"})
    for options in (
        "-r 20,6,1",  # layers
        "-r 20,6,1 -p RLCP -SOP -EPH",
        "-r 9,1 -c [32,32],[16,16] -b 8,16 -n 3",  # precincts
        "-p RPCL -c [16,32] -n 4 -PLT",
        "-r 9,1 -TP L -TLM",  # tile-parts
        "-r 30,9 -M 16",  # lossy, with predictable termination
    ):
        yield with_codestream(options)


def with_codestream(options: str, nx: int = 53, ny: int = 37) -> bytes:
    """A field of 8 bits whose codestream has features that ecCodes reads, but does not write."""
    plain, packed = (
        sections(field(nx, ny, bitsPerValue=8)),
        sections(field(nx, ny, bitsPerValue=8, packingType="grid_jpeg")),
    )
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "a.pgm").write_bytes(f"P5\n{nx} {ny}\n255\n".encode() + plain[7][5:])
        command = ["opj_compress", "-i", "a.pgm", "-o", "a.j2k", *options.split()]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        return join(*(packed | {7: section(7, Path(folder, "a.j2k").read_bytes())}).values())


def scanning() -> Iterator[bytes]:
    for mode in range(0, 256, 16):
        yield message(weather(5, 4), regular(5, 4, mode) | {"bitsPerValue": 12})


def grids(edition: int) -> Iterator[bytes]:
    def on(kind: str, keys: Keys) -> bytes:
        return message(weather(7, 5), {"gridType": kind, "Nx": 7, "Ny": 5, "bitsPerValue": 12} | keys, f"GRIB{edition}")

    plane = {"DxInMetres": 90000, "DyInMetres": 80000, "scanningMode": 64, "resolutionAndComponentFlags": 8}
    true_at = (lambda lat: {"LaDInDegrees": lat}) if edition == 2 else (lambda _: {})
    yield on("regular_ll", regular(7, 5, west=179))
    pole = {
        "latitudeOfSouthernPoleInDegrees": -40,
        "longitudeOfSouthernPoleInDegrees": 10,
        "resolutionAndComponentFlags": 8,
    }
    yield on("rotated_ll", regular(7, 5, 64, west=359) | pole)
    for lat1, lat2, shape in ((25, 25, 6), (33, 45, 6), (33, 45, 5), (-30, -60, 6)):
        cone = {"Latin1InDegrees": lat1, "Latin2InDegrees": lat2, "LoVInDegrees": 265} | true_at(lat1)
        earth = {"shapeOfTheEarth": shape} if edition == 2 else {}
        yield on("lambert", plane | cone | earth | corners(lat1 - 3, 240))
    for sign, centre in ((1, 0), (-1, 128))[:edition]:  # in edition 1 ecCodes takes the scale from the wrong hemisphere
        polar = {"orientationOfTheGridInDegrees": 255, "projectionCentreFlag": centre} | true_at(60 * sign)
        yield on("polar_stereographic", plane | polar | corners(50 * sign, 200))
    if edition == 2:
        cylinder = {
            "DiInMetres": 90000,
            "DjInMetres": 80000,
            "scanningMode": 64,
            "LaDInDegrees": 20,
            "orientationOfTheGrid": 0,
        }
        yield on("mercator", cylinder | corners(15, 357, 17.943, 2.168))
    gaussian = {"N": 4, "Ni": 16, "Nj": 8, "iDirectionIncrementInDegrees": 22.5} | corners(73.799, 0, -73.799, 337.5)
    yield message(weather(16, 8), gaussian | {"bitsPerValue": 12}, f"regular_gg_sfc_grib{edition}")
    lengths = [8, 12, 16, 20, 20, 16, 12, 8]
    reduced = {"N": 4, "Nj": 8, "pl": lengths, "bitsPerValue": 12} | corners(73.799, 0, -73.799, 342)
    yield message(weather(sum(lengths), 1), reduced, f"reduced_gg_pl_32_grib{edition}")
    part = {"N": 4, "Nj": 3, "pl": lengths[1:4], "bitsPerValue": 12} | corners(52.813, 20, 10.57, 100)
    yield message(weather(3 + 4 + 4, 1), part, f"reduced_gg_pl_32_grib{edition}")
    if edition == 1:
        yield message(with_holes(weather(37, 13)), regular(37, 13) | {"bitmapPresent": 1, "bitsPerValue": 11}, "GRIB1")


def products() -> Iterator[bytes]:
    def product(template: int, **keys: Any) -> Keys:
        return {"productDefinitionTemplateNumber": template} | keys

    def level(kind: int, value: int, bottom: int | None = None) -> Keys:
        second = {
            "typeOfSecondFixedSurface": kind,
            "scaleFactorOfSecondFixedSurface": 0,
            "scaledValueOfSecondFixedSurface": bottom,
        }
        first = {
            "typeOfFirstFixedSurface": kind,
            "scaleFactorOfFirstFixedSurface": 0,
            "scaledValueOfFirstFixedSurface": value,
        }
        return first | (second if bottom else {})

    def window(start: int, length: int, statistic: int = 1) -> Keys:
        return {"typeOfStatisticalProcessing": statistic, "forecastTime": start, "lengthOfTimeRange": length}

    rain = {"centre": 7, "parameterCategory": 1, "parameterNumber": 8}
    every = [
        product(1, perturbationNumber=n, forecastTime=s) | level(100, p)
        for n in (0, 1)
        for s in (0, 6)
        for p in (85000, 50000)
    ]
    every += [level(103, 2), {"parameterCategory": 2, "parameterNumber": 2} | level(103, 10)]
    every += [product(8) | rain | window(*hours) for hours in ((0, 6), (0, 6), (6, 6), (0, 12))]
    every += [product(11, perturbationNumber=3) | window(0, 3, 2), product(12, derivedForecast=0) | window(0, 3, 0)]
    every += [product(2, derivedForecast=kind) | level(102, 5) for kind in (0, 2)]
    every += [product(6, percentileValue=percent) | level(107, 300) for percent in (10, 90)]
    limit = {"probabilityType": 1, "scaleFactorOfUpperLimit": 0}
    every += [product(9) | rain | limit | window(0, 6) | {"scaledValueOfUpperLimit": mm} for mm in (2, 7)]
    every += [product(15, statisticalProcess=kind) | level(100, 30000) for kind in (0, 2)]
    every += [product(48, aerosolType=kind, parameterCategory=20, parameterNumber=102) for kind in (62000, 62001)]
    every += [level(106, 0, bottom) for bottom in (1, 3)]
    every += [{"centre": 161, "parameterCategory": 200, "parameterNumber": number} for number in (200, 201)]
    every += [level(104, 1) | {"indicatorOfUnitOfTimeRange": 0, "forecastTime": minutes} for minutes in (15, 30, 75)]
    every += [level(105, n) | {"PVPresent": 1, "pv": [0.0, 2000.0, 0.0, 0.0, 0.5, 1.0]} for n in (1, 2)]
    local = {"setLocalDefinition": 1, "localDefinitionNumber": 1} | level(101, 0)
    every += [local | {"dataDate": date, "expver": expver} for date, expver in ((20240101, "0001"), (20240102, "0005"))]
    for seed, keys in enumerate(every):
        yield field(seed=seed, **keys)
    yield field(6, 3, seed=len(every))


def irreversible() -> Iterator[bytes]:
    for options in ("-I", "-I -r 20,6", "-I -n 1", "-I -n 3 -b 16,8 -r 4"):
        yield with_codestream(options)
    yield with_codestream("-I -n 4", 64, 40)
    yield with_codestream("-I -n 2", 3, 2)


def bit_string(values: Any, width: int) -> str:
    return "".join(format(int(value), f"0{width}b") for value in values) if width else ""


def padded(bits: str) -> bytes:
    return bytes(int(bits[at : at + 8].ljust(8, "0"), 2) for at in range(0, len(bits), 8))


def wmo_second_order(lengths: list[int], widths: list[int], *, marked: bool) -> bytes:
    """A field of 7 x 5 points in one of the WMO's three forms, which ecCodes reads but does not write."""
    plain = message(weather(7, 5), regular(7, 5) | {"bitsPerValue": 12}, "GRIB1")
    start = 8 + int.from_bytes(plain[8:11])
    start += int.from_bytes(plain[start : start + 3])
    random = np.random.default_rng(1)
    every_width = widths * len(lengths) if len(widths) == 1 else widths
    lists = bytes(widths) + padded("".join("1".ljust(length, "0") for length in lengths) if marked else "")
    bases = padded(bit_string(random.integers(2**11, size=len(lengths)), 11))
    groups = (bit_string(random.integers(2**w, size=n), w) for n, w in zip(lengths, every_width, strict=True))
    flags = 0x20 * marked | 0x10 * (len(widths) > 1)
    first = 22 + len(lists)
    head = struct.pack(">BHBHHHB", 11, first, flags, first + len(bases), len(lengths), sum(lengths), 0)
    body = b"\x40" + plain[start + 4 : start + 10] + head + lists + bases + padded("".join(groups))
    body += bytes(1 - len(body) % 2)
    rest = plain[7:start] + (len(body) + 3).to_bytes(3) + body + b"7777"
    return b"GRIB" + (len(rest) + 7).to_bytes(3) + rest


def second_order() -> Iterator[bytes]:
    values, grid = weather(67, 41), regular(67, 41) | {"bitsPerValue": 14}
    for form in ("", "_no_SPD", "_SPD1", "_SPD3", "_boustrophedonic"):
        yield message(values, grid | {"packingType": f"grid_second_order{form}"}, "GRIB1")
    for form in ("", "_boustrophedonic", "_no_boustrophedonic"):
        yield message(values, grid | {"packingType": f"grid_second_order{form}"})
    for sample in ("GRIB1", "GRIB2"):
        masked = {"bitmapPresent": 1, "packingType": "grid_second_order_boustrophedonic"}
        yield message(with_holes(values), grid | masked, sample)
    yield wmo_second_order([7] * 5, [3, 0, 9, 1, 5], marked=False)
    yield wmo_second_order([1, 20, 9, 5], [4], marked=True)
    yield wmo_second_order([1, 20, 9, 5], [0, 6, 11, 2], marked=True)


def rare_packings() -> Iterator[bytes]:
    for sample, bits in (("GRIB1", 33), ("GRIB2", 48), ("GRIB2", 57)):
        yield message(weather(9, 7), regular(9, 7) | {"bitsPerValue": bits}, sample)
    for precision in (1, 2):
        yield message(weather(9, 7), regular(9, 7) | {"packingType": "grid_ieee", "precision": precision}, "GRIB1")
    yield message(weather(9, 7), regular(9, 7) | {"bitsPerValue": 12, "packingType": "grid_simple_matrix"}, "GRIB1")
    yield message(weather(9, 7) - 279, regular(9, 7) | {"packingType": "grid_simple_log_preprocessing"})


def spectral() -> Iterator[bytes]:
    truncation = {"J": 21, "K": 21, "M": 21, "JS": 5, "KS": 5, "MS": 5}
    degrees = np.repeat([n for m in range(22) for n in range(m, 22)], 2)
    values = np.random.default_rng(1).normal(0, 50, degrees.size) / (1 + degrees) ** 2
    for edition in (1, 2):
        yield message(values, truncation, f"sh_ml_grib{edition}")
        yield message(values, truncation | {"packingType": "spectral_simple"}, f"sh_ml_grib{edition}")


def on_template(template: int, keys: Keys, nx: int = 7, ny: int = 5) -> bytes:
    return message(weather(nx, ny), {"gridDefinitionTemplateNumber": template, "bitsPerValue": 12} | keys)


def projections() -> Iterator[bytes]:
    plane = {"Nx": 7, "Ny": 5, "scanningMode": 64, "resolutionAndComponentFlags": 8}
    for shape, lat in ((6, 52), (4, 52), (5, 90), (5, -30)):
        centre = {"shapeOfTheEarth": shape, "standardParallelInDegrees": lat, "centralLongitudeInDegrees": 10}
        spacing = {"xDirectionGridLengthInMetres": 90000, "yDirectionGridLengthInMetres": 80000}
        yield on_template(140, plane | centre | spacing | corners(lat - 12, 340))
    for shape, lat1, lat2 in ((6, 30, 30), (4, 29.5, 45.5), (5, -18, -36)):
        cone = {"Latin1InDegrees": lat1, "Latin2InDegrees": lat2, "LaDInDegrees": 23, "LoVInDegrees": 264}
        spacing = {"shapeOfTheEarth": shape, "DxInMetres": 90000, "DyInMetres": 80000}
        yield on_template(31, plane | cone | spacing | corners(lat1 - 3, 240))
    national = {"shapeOfTheEarth": 9, "latitudeOfReferencePoint": 49_000_000, "longitudeOfReferencePoint": -2_000_000}
    national |= {"scaleFactorAtReferencePoint": 0.9996012717, "XR": 400_000_00, "YR": -100_000_00}
    national |= {"Di": 90_000_00, "Dj": 80_000_00, "X1": -238_000_00, "X2": 302_000_00}
    yield on_template(12, plane | national | {"Y1": 900_000_00, "Y2": 1220_000_00})
    yield on_template(12, plane | national | {"scanningMode": 0, "Y1": 1220_000_00, "Y2": 900_000_00})
    for shape in (6, 5):
        view = {"shapeOfTheEarth": shape, "longitudeOfSubSatellitePoint": 9_500_000, "Nr": 6_610_700, "Xo": 30, "Yo": 9}
        yield on_template(90, plane | view | {"scanningMode": 0, "dx": 45, "dy": 44, "Xp": 23_500, "Yp": 23_000})
    for side, order in ((1, 0), (3, 0), (4, 0), (1, 1), (8, 1)):
        sphere = {"Nside": side, "ordering": order, "longitudeOfFirstGridPointInDegrees": 45}
        yield on_template(150, sphere | {"numberOfDataPoints": 12 * side**2}, 12 * side**2, 1)


def local_keys() -> Iterator[bytes]:
    """For each key, two series over two steps. They differ in nothing else, and their order changes with the step."""

    def pair(sample: str, name: str, keys: Keys) -> Iterator[bytes]:
        for step, value in ((6, 1), (6, 2), (12, 2), (12, 1)):
            described = regular(2, 2) | keys | {name: value, "forecastTime" if sample == "GRIB2" else "P1": step}
            yield message(np.full(4, value), described, sample)

    def local(number: int) -> Keys:
        return {"setLocalDefinition": 1, "localDefinitionNumber": number}

    for number, name in ((4, "perturbationNumber"), (5, "lowerThreshold"), (18, "dataOrigin"), (24, "channelNumber")):
        yield from pair("GRIB1", name, local(number) | {"level": number, "timeRangeIndicator": 0})
    yield from pair("GRIB2", "systemNumber", local(15))
    yield from pair("GRIB2", "forecastProbabilityNumber", {"productDefinitionTemplateNumber": 5})
    for step, hours in ((6, 1), (6, 2), (12, 2), (12, 1)):
        nested = {"productDefinitionTemplateNumber": 8, "forecastTime": step, "numberOfTimeRange": 2}
        nested |= {"typeOfStatisticalProcessing": [0, 0], "lengthOfTimeRange": [24, hours]}
        nested |= {"dayOfEndOfOverallTimeInterval": 25, "hourOfEndOfOverallTimeInterval": step}
        yield message(np.full(4, hours), regular(2, 2) | nested)
    for index in (132167, 132228):  # the extreme forecast indices 2ti and tpi
        current = {"tablesVersion": 35, "productDefinitionTemplateNumber": 8, "numberOfTimeRange": 2}
        yield message(np.zeros(4), regular(2, 2) | current | {"paramId": index})


def placed_by_proj(handle: int) -> tuple[Doubles, Doubles]:
    """The latitudes and longitudes of a transverse Mercator or an Albers grid."""

    def get(key: str) -> Any:
        return eccodes.codes_get(handle, key)

    axes = [get("earthMajorAxis"), get("earthMinorAxis")] if get("earthIsOblate") else [get("radius")] * 2
    earth = dict(zip("ab", axes, strict=True))
    if get("gridType") == "albers":
        names = {"lat_1": "Latin1", "lat_2": "Latin2", "lat_0": "LaD", "lon_0": "LoV"}
        proj = pyproj.Proj(proj="aea", **earth, **{name: get(f"{key}InDegrees") for name, key in names.items()})
        x, y = proj(get("longitudeOfFirstGridPointInDegrees"), get("latitudeOfFirstGridPointInDegrees"))
        plane = x + get("DxInMetres") * np.arange(get("Nx")), y + get("DyInMetres") * np.arange(get("Ny"))
    else:
        origin = {"lat_0": get("latitudeOfReferencePoint") / 1e6, "lon_0": get("longitudeOfReferencePoint") / 1e6}
        origin |= {"k_0": get("scaleFactorAtReferencePoint"), "x_0": get("XR") / 100, "y_0": get("YR") / 100}
        proj = pyproj.Proj(proj="tmerc", **earth, **origin)
        plane = np.linspace(get("X1"), get("X2"), get("Ni")) / 100, np.linspace(get("Y1"), get("Y2"), get("Nj")) / 100
    lons, lats = proj(*np.meshgrid(*plane), inverse=True)
    return lats.ravel(), lons.ravel()


def places(handle: int, size: int) -> list[list[float]]:
    """A few points with their coordinates, or every point of HEALPix, whose order is the hard part."""
    kind = eccodes.codes_get(handle, "gridType")
    if kind == "sh":
        return []
    if kind in ("albers", "transverse_mercator"):
        lats, lons = placed_by_proj(handle)
    else:
        lats, lons = (eccodes.codes_get_array(handle, name) for name in ("latitudes", "longitudes"))
    points = range(size) if kind == "healpix" else sorted({0, 1, size // 2, size - 1})
    return [[point, round(lats[point], 5), round(lons[point], 5)] for point in points]


def read(path: Path) -> Iterator[Keys]:
    eccodes.codes_grib_multi_support_on()
    with path.open("rb") as file:
        eccodes.codes_grib_multi_support_reset_file(file)
        while (handle := eccodes.codes_grib_new_from_file(file)) is not None:
            yield describe(handle)
            eccodes.codes_release(handle)
    eccodes.codes_grib_multi_support_off()


def describe(handle: int) -> Keys:
    """The checksum of the values with 0 for missing ones, the names, and points with their coordinates."""
    eccodes.codes_set(handle, "missingValue", MISSING)
    values = eccodes.codes_get_values(handle)
    values[values == MISSING] = 0
    mode = eccodes.codes_get(handle, "scanningMode") if eccodes.codes_is_defined(handle, "scanningMode") else 0
    if mode & 16:
        rows = values.reshape(eccodes.codes_get(handle, "Ni" if mode & 32 else "Nj"), -1)
        rows[1::2] = rows[1::2, ::-1]
    names = ("shortName", "cfVarName", "name", "units", "typeOfLevel", "stepType", "gridType", "packingType")
    keys = {name: eccodes.codes_get(handle, name) for name in names}
    reading = {
        "crc": zlib.crc32(values.tobytes()),
        "keys": {name: value for name, value in keys.items() if value != "unknown"},
        "points": places(handle, values.size),
    }
    # Powers and exponentials may differ in their last bits, so no checksum will do.
    if keys["packingType"] in ("spectral_complex", "grid_simple_log_preprocessing"):
        reading["values"] = values.tolist()
    return reading


FILES = {
    "packings": packings(),
    "jpeg2000": jpeg2000(),
    "scanning": scanning(),
    "products": products(),
    "grids": grids(2),
    "edition1": grids(1),
    "irreversible": irreversible(),
    "secondorder": second_order(),
    "rare": rare_packings(),
    "spectral": spectral(),
    "projections": projections(),
    "local": local_keys(),
}

if __name__ == "__main__":
    for name, messages in FILES.items():
        path = Path(__file__).with_name(f"{name}.grib")
        path.write_bytes(b"".join(messages))
        path.with_suffix(".jsonl").write_text("".join(json.dumps(one) + "\n" for one in read(path)))
