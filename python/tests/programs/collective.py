"""Under MPI, gridpress.write is refused, and the way that it names works."""

import h5py
import numpy as np
from mpi4py import MPI

import gridpress

values = np.arange(128 * 100, dtype="f4").reshape(128, 100) / 4
with h5py.File("collective.h5", "w", driver="mpio", comm=MPI.COMM_WORLD) as file:
    dataset = file.create_dataset("v", values.shape, "f4", chunks=(64, 64), **gridpress.hdf5())
    try:
        gridpress.write(dataset, values)
    except gridpress.ArgumentError as error:
        print(error)
    rows = slice(64 * MPI.COMM_WORLD.rank, 64 * MPI.COMM_WORLD.rank + 64)
    with dataset.collective:
        dataset[rows] = values[rows]
