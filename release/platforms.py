"""Builds the C library for any platform from one machine, with zig as the C compiler."""

import os
import shlex
import subprocess
import sys
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build" / "platforms"
# RHEL 8, which many clusters run, has this version.
GLIBC = "2.28"
# Go's runtime links to these parts of macOS but calls nothing in them, and zig does not carry them. The linker needs
# only to be told where they will be.
MACOS_LIBRARIES = {
    "CoreFoundation.framework/CoreFoundation.tbd": (
        "/System/Library/Frameworks/CoreFoundation.framework/Versions/A/CoreFoundation"
    ),
    "libresolv.tbd": "/usr/lib/libresolv.9.dylib",
}


@dataclass(frozen=True)
class Platform:
    system: str  # as CMake names it
    processor: str
    zig_target: str
    jna_folder: str  # where JNA would look for the platform's files in a jar

    @property
    def name(self) -> str:
        return f"{self.system.lower().replace('darwin', 'macos')}-{self.processor}"

    def environment(self) -> dict[str, str]:
        """Returns the environment in which CMake and Go build for this platform."""
        return os.environ | {
            "CC": shlex.join([_zig(), "cc", "-target", self.zig_target, *self._linker_paths()]),
            "GOOS": self.system.lower(),
            "GOARCH": {"x86_64": "amd64", "aarch64": "arm64"}[self.processor],
        }

    def _linker_paths(self) -> list[str]:
        if self.system != "Darwin":
            return []
        folder = BUILD / "macos-libraries"
        for name, installed in MACOS_LIBRARIES.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(
                "--- !tapi-tbd\ntbd-version: 4\ntargets: [x86_64-macos, arm64-macos]\n"
                f"install-name: '{installed}'\n...\n"
            )
        return [f"-F{folder}", f"-L{folder}"]

    def cmake_definitions(self) -> dict[str, str]:
        return {
            "CMAKE_SYSTEM_NAME": self.system,
            "CMAKE_SYSTEM_PROCESSOR": self.processor,
            # With the final paths from the start, nothing has to be edited by a tool of the platform's own.
            "CMAKE_BUILD_WITH_INSTALL_NAME_DIR": "ON",
            "CMAKE_INSTALL_NAME_TOOL": "true",
            "CMAKE_SHARED_LINKER_FLAGS": "-s",
        }

    def build(self, *, reader: bool = False, target: str = "all") -> Path:
        """Builds a target of CMakeLists.txt, and returns the build folder."""
        folder = BUILD / (f"{self.name}-reader" if reader else self.name)
        definitions = self.cmake_definitions() | {"GRIDPRESS_READER": str(reader)}
        flags = [f"-D{name}={value}" for name, value in definitions.items()]
        run("cmake", "-S", ROOT, "-B", folder, *flags, environment=self.environment())
        run("cmake", "--build", folder, "--target", target, environment=self.environment())
        return folder


PLATFORMS = {
    one.name: one
    for one in (
        Platform("Linux", "x86_64", f"x86_64-linux-gnu.{GLIBC}", "linux-x86-64"),
        Platform("Linux", "aarch64", f"aarch64-linux-gnu.{GLIBC}", "linux-aarch64"),
        Platform("Darwin", "x86_64", "x86_64-macos.12.0", "darwin-x86-64"),
        Platform("Darwin", "aarch64", "aarch64-macos.12.0", "darwin-aarch64"),
        Platform("Windows", "x86_64", "x86_64-windows-gnu", "win32-x86-64"),
    )
}


def _zig() -> str:
    package = find_spec("ziglang")
    if package is None or package.origin is None:
        raise SystemExit("zig is missing: pip install ziglang")
    return str(Path(package.origin).with_name("zig"))


def run(*command: str | Path, environment: dict[str, str] | None = None) -> None:
    """Runs a program, which may be one that pip installed beside this Python."""
    environment = dict(environment or os.environ)
    environment["PATH"] += os.pathsep + str(Path(sys.executable).parent)
    subprocess.run(command, check=True, env=environment)
