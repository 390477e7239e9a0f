"""Writes the frozen compressed files of this folder, and the SHA-256 of their sources.

python testdata/restore/generate.py FOLDER

Between them they use each recipe, and each filter of a chunk's recipe.
"""

import hashlib
import sys
import tempfile
import zlib
from pathlib import Path

import h5py
import netCDF4
import numpy as np

import gridpress

STEP, ROW, COLUMN = np.ogrid[:3, :31, :45]
FIELD = np.round(50 * np.sin(ROW / 9 + STEP) * np.cos(COLUMN / 11)).astype("f4")


def write_classic(path: Path) -> None:
    """Has a plain variable, and records with padding."""
    with netCDF4.Dataset(path, "w", format="NETCDF3_CLASSIC") as file:
        axes = [file.createDimension(name, length) for name, length in [("t", None), ("y", 31), ("x", 45)]]
        file.createVariable("map", "f8", axes[1:])[:] = FIELD[0]
        file.createVariable("short", "i2", axes)[:] = FIELD
        file.createVariable("y", "f4", axes)[:] = FIELD  # netCDF-4 stores it under another name.


def write_hdf5(path: Path) -> None:
    """Has a user block, contiguous values, and chunks that pass the edges under several pipelines."""
    chunks = (2, 20, 45)
    with h5py.File(path, "w", userblock_size=512) as file:
        file["contiguous"] = FIELD.astype(">i2")
        file.create_dataset("unfiltered", data=FIELD, chunks=chunks, fillvalue=-1)
        for level in (0, 1, 4, 9):
            options = {"compression": level, "shuffle": level > 1, "fletcher32": level == 4}
            file.create_dataset(f"group/level{level}", data=FIELD, chunks=chunks, **options)
        stale = file.create_dataset("stale", (3, 31, 40), "f4", chunks=FIELD.shape, maxshape=(None,) * 3)
        stale.id.write_direct_chunk((0, 0, 0), FIELD.tobytes())
        flushed = file.create_dataset("flushed", FIELD.shape, "f4", chunks=FIELD.shape, compression=6)
        deflater = zlib.compressobj(6)
        parts = [deflater.compress(step.tobytes()) + deflater.flush(zlib.Z_SYNC_FLUSH) for step in FIELD]
        flushed.id.write_direct_chunk((0, 0, 0), b"".join(parts) + deflater.flush())


def write_grib(path: Path) -> None:
    """Has NCEP's fields between a bulletin's header and its end."""
    path.write_bytes(b"YGUZ98 KWBN 141200\r\r\n" + Path(__file__).with_name("ncep.grib").read_bytes() + b"\r\r\n")


def main() -> None:
    """Compresses each source into the folder."""
    folder = Path(sys.argv[1])
    sums = []
    with tempfile.TemporaryDirectory() as sources:
        for name, write in {"classic.nc": write_classic, "chunks.h5": write_hdf5, "fields.nc": write_grib}.items():
            source = Path(sources, name)
            write(source)
            gridpress.compress_file(source, folder / name, force=True)
            sums.append(f"{hashlib.sha256(source.read_bytes()).hexdigest()}  {name}\n")
    (folder / "sources.sha256").write_text("".join(sums))


if __name__ == "__main__":
    main()
