"""Where the built files are. This imports little, because the command starts through it."""

import ctypes
import sys
from pathlib import Path

# An editable installation has two folders: the sources, and what was built.
ROOT = max(map(Path, sys.modules["gridpress"].__path__), key=lambda folder: (folder / "lib").is_dir())

library = ctypes.CDLL(str(ROOT / "lib" / ("libgridpress.dylib" if sys.platform == "darwin" else "libgridpress.so")))
