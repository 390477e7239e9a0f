"""Builds what is released for Linux, in dist/: for each processor a manylinux wheel, and a tarball without Python."""

import argparse
import shutil
import sys
import tempfile
import tomllib
from pathlib import Path

from platforms import BUILD, PLATFORMS, ROOT, Platform, run

LINUX = {name: platform for name, platform in PLATFORMS.items() if platform.system == "Linux"}


def build_wheel(platform: Platform, build_folder: Path, output: Path) -> None:
    """auditwheel gives the wheel its tag, from the versions of glibc's symbols that the libraries use."""
    settings = [f"-Ccmake.define.{name}={value}" for name, value in platform.cmake_definitions().items()]
    # The machine's own strip may not know the processor, and the linker has done that work.
    settings += [f"-Cbuild-dir={build_folder}", "-Cinstall.strip=false"]
    environment = platform.environment() | {"_PYTHON_HOST_PLATFORM": platform.name}
    with tempfile.TemporaryDirectory() as folder:
        run(sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", folder, *settings, ROOT, environment=environment)
        (wheel,) = Path(folder).iterdir()
        run(sys.executable, "-m", "auditwheel", "repair", "-w", output, wheel)


def build_tarball(platform: Platform, build_folder: Path, output: Path) -> None:
    """Packs the command, the libraries, the plugin and the headers that the wheel's build left."""
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    name = f"gridpress-{version}-{platform.name}"
    with tempfile.TemporaryDirectory() as folder:
        run("cmake", "--install", build_folder, "--prefix", Path(folder, name))
        shutil.copy(ROOT / "LICENSE", Path(folder, name))
        shutil.make_archive(str(output / name), "gztar", folder, name)


def main() -> None:
    flags = argparse.ArgumentParser(description=__doc__)
    flags.add_argument("--platform", action="append", choices=LINUX, help="default: all")
    flags.add_argument("--output", type=Path, default=ROOT / "dist")
    args = flags.parse_args()
    for name in args.platform or LINUX:
        build_folder = BUILD / f"{name}-wheel"
        build_wheel(LINUX[name], build_folder, args.output)
        build_tarball(LINUX[name], build_folder, args.output)


if __name__ == "__main__":
    main()
