"""Finds the requirements that the package compression-recommendations publishes."""

import os
from importlib.util import find_spec
from pathlib import Path

CATALOGUE_VARIABLE = "GRIDPRESS_RECOMMENDATIONS"


def catalogue() -> str:
    """Returns the file that the user names, or else that package's, which the library reads. "" means there is none."""
    spec = find_spec("compression_recommendations")
    installed = str(Path(spec.origin).with_name("recommendations.yaml")) if spec and spec.origin else ""
    return os.environ.get(CATALOGUE_VARIABLE) or installed
