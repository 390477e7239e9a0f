"""Uses the codec under zarr-python 2, in the current folder."""

import pickle
import subprocess
import sys

import numpy as np
import pytest
import zarr

import gridpress

values = np.round(np.random.default_rng(0).normal(280, 5, (5, 30, 40)) * 64) / 64
for dtype in ("f4", ">f8", "i2", "?", "M8[s]", "U3"):
    for order in "CF":
        given = values.astype("i8" if dtype == "M8[s]" else values.dtype).astype(dtype)
        settings = {"chunks": (2, 16, 40), "order": order, "compressor": gridpress.numcodecs.Gridpress()}
        array = zarr.open_array("a.zarr", "w", shape=given.shape, dtype=dtype, **settings)
        array[:] = given
        array.append(given[:1])
        array[1, 3:9] = given[1, 3:9]
        got = pickle.loads(pickle.dumps(array))
        assert got[:].tobytes() == np.concatenate([given, given[:1]], dtype=dtype).tobytes(), (dtype, order)
        assert got[2:4, :16].tobytes() == given[2:4, :16].tobytes()  # Zarr decodes a whole chunk into its result.

array = zarr.array(values, store="b.zarr", chunks=values.shape, compressor=gridpress.numcodecs.Gridpress())
assert array.store["0.0.0"] == gridpress.encode(values)
reader = f"import zarr; assert zarr.open('b.zarr')[:].sum() == {values.sum()}"  # It does not import gridpress.
subprocess.run([sys.executable, "-c", reader], check=True)

with pytest.raises(ImportError, match="needs zarr-python 3"):
    gridpress.zarr.Gridpress()
with pytest.raises(TypeError, match="zarr-python 3"):
    gridpress.write(array, values)
print("zarr", zarr.__version__)
