"""Where the built files are. This imports little, because the command starts through it."""

import ctypes
import sys
from pathlib import Path

# An editable installation has two folders: the sources, and what was built.
ROOT = max(map(Path, sys.modules["gridpress"].__path__), key=lambda folder: (folder / "lib").is_dir())

_SUFFIX = {"darwin": ".dylib", "win32": ".dll"}.get(sys.platform, ".so")

library = ctypes.CDLL(str(ROOT / "lib" / f"libgridpress{_SUFFIX}"))
