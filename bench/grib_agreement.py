"""Random fields and every parameter that ecCodes knows, written and read by ecCodes, against gridpress."""

import runpy
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import eccodes
import numpy as np

import gridpress

ROOT = Path(__file__).parents[1]
generator = runpy.run_path(str(ROOT / "testdata" / "grib" / "generate.py"))
PACKINGS = ("simple", "complex", "complex_spatial_differencing", "jpeg", "png", "ccsds")
TEMPLATES = (0, 1, 2, *range(5, 13), 15, 32, *range(40, 44), 45, 46, 48, 49, 60, 61, 103, 104)
DERIVED = ("offset", "paramId", "level", "topLevel", "bottomLevel", "step", "endStep")
NAMES = ("shortName", "cfVarName", "name", "units")


def random_fields(count: int) -> Iterator[bytes]:
    random = np.random.default_rng(1)
    for seed in range(count):
        nx, ny = (int(2 ** random.uniform(1, 8.3)) for _ in range(2))
        values = generator["weather"](nx, ny, seed, noise=10 ** random.uniform(-3, 1)) * 10.0 ** random.integers(-6, 4)
        holes = seed % 5 == 0
        packing = PACKINGS[seed % len(PACKINGS)]
        keys = generator["regular"](nx, ny) | {"packingType": f"grid_{packing}", "bitmapPresent": int(holes)}
        keys |= {"decimalScaleFactor": int(random.integers(-2, 9)), "bitsPerValue": int(random.integers(2, 25))}
        if packing == "ccsds":
            keys |= {
                "ccsdsBlockSize": int(random.choice([8, 16, 32, 32, 64])),
                "ccsdsRsi": int(random.choice([5, 128])),
            }
        with suppress(eccodes.CodesInternalError):  # its PNG writer fails on the tiniest fields
            yield generator["message"](generator["with_holes"](values) if holes else values, keys)


def named_fields() -> Iterator[bytes]:
    """A message for each parameter that ecCodes can write for a few centres."""
    rules = (ROOT / "grib2" / "internal" / "names" / "table.tsv").read_text().splitlines()
    for edition, centre in ((1, 98), (1, 7), (1, 78), (2, 98), (2, 7), (2, 78), (2, 54)):
        scopes = f"p{edition}/wmo/", f"p{edition}/{centre}/"
        for number in sorted({int(rule.split("\t")[2]) for rule in rules if rule.startswith(scopes)})[::3]:
            version = {"tablesVersion": 21 + number % 2 * 14} if edition == 2 else {}
            with suppress(eccodes.CodesInternalError):
                keys = generator["regular"](2, 2) | {"centre": centre} | version | {"paramId": number}
                yield generator["message"](np.zeros(4), keys, f"GRIB{edition}")


def product_fields() -> Iterator[bytes]:
    """Each product template, with another number in every octet that does not count or time something."""
    for template in TEMPLATES:
        keys = {"productDefinitionTemplateNumber": template} | ({"NB": 1} if template == 32 else {})
        message = bytearray(generator["field"](**keys))
        handle = eccodes.codes_new_from_message(bytes(message))
        start, end = (eccodes.codes_get(handle, f"offsetSection{number}") for number in (4, 5))
        kept = ("NB", "numberOfTimeRange", "indicatorOfUnitOfTimeRange", "indicatorOfUnitForTimeRange")
        offsets = {eccodes.codes_get_offset(handle, key) for key in kept if eccodes.codes_is_defined(handle, key)}
        for key in ("forecastTime", "lengthOfTimeRange"):
            if eccodes.codes_is_defined(handle, key):
                offsets |= {eccodes.codes_get_offset(handle, key) + high for high in range(3)}
        for offset in set(range(start + 9, end)) - offsets:
            message[offset] = offset - start
        eccodes.codes_release(handle)
        yield bytes(message)


def pairs(messages: list[bytes]) -> Iterator[tuple[gridpress.grib.Field, Any]]:
    with tempfile.NamedTemporaryFile() as file:
        Path(file.name).write_bytes(b"".join(messages))
        for field, message in zip(gridpress.grib.open(file.name), messages, strict=True):
            handle = eccodes.codes_new_from_message(message)
            eccodes.codes_set(handle, "missingValue", generator["MISSING"])
            yield field, handle
            eccodes.codes_release(handle)


def main() -> None:
    tally: Counter[str] = Counter()
    for field, handle in pairs(list(random_fields(600))):
        theirs = eccodes.codes_get_values(handle)
        theirs[theirs == generator["MISSING"]] = np.nan
        same = np.allclose(field.values().ravel(), theirs, rtol=1e-15, atol=0, equal_nan=True)
        tally["values agree" if same else f"values differ in {field['packingType']}"] += 1
    for field, handle in pairs(list(named_fields())):
        ours = [field[name] for name in NAMES]
        named = [eccodes.codes_get(handle, name) for name in NAMES]
        if "productDefinitionTemplateNumber" in field.keys and "step" not in field.keys:
            tally["product template unknown"] += 1
        elif named[0] in ("unknown", "~"):
            tally["ecCodes has no short name"] += 1
        elif ours == named:
            tally["names agree"] += 1
        else:
            tally["names differ"] += 1
            print(field["edition"], field["centre"], field.keys.get("tablesVersion"), ours, named)
    for field, handle in pairs(list(product_fields())):
        for key, value in field.keys.items():
            if not isinstance(value, str) and key not in DERIVED and eccodes.codes_is_defined(handle, key):
                same = eccodes.codes_get_long(handle, key) == value
                tally["keys agree" if same else f"{key} differs in 4.{field['productDefinitionTemplateNumber']}"] += 1
    print(dict(tally))
    sys.exit(any("differ" in outcome for outcome in tally))


if __name__ == "__main__":
    main()
