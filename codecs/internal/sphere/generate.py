"""Writes classic.txt from the samples of the installed ecCodes: python generate.py."""

from itertools import groupby
from pathlib import Path

import eccodes

# On coarser grids the layout gains under 5%, and finer ones do not fit a block once they are padded.
NUMBERS = (128, 160, 200, 256, 320, 400, 512, 640)


def bands(number: int) -> str:
    lengths = eccodes.codes_get_array(eccodes.codes_grib_new_from_samples(f"reduced_gg_pl_{number}_grib2"), "pl")
    return " ".join(f"{len(list(rows))}x{length}" for length, rows in groupby(lengths[:number]))


if __name__ == "__main__":
    credit = "# Rows x points, from the north pole to the equator. From ecCodes, (C) ECMWF, Apache License 2.0.\n"
    Path(__file__).with_name("classic.txt").write_text(credit + "".join(f"N{n} {bands(n)}\n" for n in NUMBERS))
