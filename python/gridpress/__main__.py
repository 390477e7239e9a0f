"""Runs the gridpress command that the package holds."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path

from ._library import ROOT


def main() -> None:
    """Replaces this process with the command, pointing it at the libnetcdf of the netCDF4 package."""
    spec = find_spec("netCDF4")
    if spec and spec.origin:
        for bundled in Path(spec.origin).parent.parent.glob("net[cC][dD][fF]4.libs/libnetcdf*"):
            os.environ.setdefault("GRIDPRESS_LIBNETCDF", str(bundled))
    command = str(ROOT / "bin" / "gridpress")
    os.execv(command, [command, *sys.argv[1:]])


if __name__ == "__main__":
    main()
