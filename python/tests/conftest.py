import os
import sys
import textwrap

import numpy as np
import pytest
from samples import run_program

import gridpress


@pytest.fixture
def field():
    """A smooth float32 field on a lattice of 1/64, as GRIB leaves it."""
    t, y, x = np.ogrid[:6, :50, :70]
    noise = np.random.default_rng(1).normal(0, 0.03, (6, 50, 70))
    return (np.round((280 + 20 * np.sin(y / 17 + t / 9) * np.cos(x / 23) + noise) * 64) / 64).astype(np.float32)


@pytest.fixture
def run(tmp_path):
    """Runs a program in the test's folder and returns its output, or skips the test where the program is missing.

    `plugin` puts ours in HDF5_PLUGIN_PATH.
    """

    def run_checked(*command, plugin=False, timeout=120):
        environment = {name: value for name, value in os.environ.items() if name != "HDF5_PLUGIN_PATH"}
        if plugin:
            environment["HDF5_PLUGIN_PATH"] = str(gridpress.plugin_dir() if plugin is True else plugin)
        done = run_program(*command, cwd=tmp_path, env=environment, text=True, timeout=timeout)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run_checked


@pytest.fixture
def python(run, tmp_path):
    """Runs a script in a fresh interpreter."""

    def run_script(source, **options):
        (tmp_path / "script.py").write_text(textwrap.dedent(source))
        return run(sys.executable, "script.py", **options)

    return run_script
