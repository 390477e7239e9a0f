"""Runs the gridpress command that the package holds."""

import os
import sys

from ._installation import ROOT
from ._libnetcdf import libnetcdf
from ._recommended import CATALOGUE_VARIABLE, catalogue


def main() -> None:
    """Replaces this process with the command, pointing it at the libnetcdf of the netCDF4 package."""
    if sys.platform != "linux":
        raise SystemExit("the gridpress command runs only on Linux")
    bundled = libnetcdf()
    if bundled:
        os.environ.setdefault("GRIDPRESS_LIBNETCDF", bundled)
    os.environ[CATALOGUE_VARIABLE] = catalogue()
    os.environ["GRIDPRESS_PYTHON"] = sys.executable  # The command hands Zarr stores back to this package.
    command = str(ROOT / "bin" / "gridpress")
    os.execv(command, [command, *sys.argv[1:]])


if __name__ == "__main__":
    main()
