"""The command's compress, decompress, verify and info, where a Zarr store is the source or the target.

A store, or a file seen through xarray, is first described as a `Hierarchy`. Its arrays are then worked on a block at
a time, by threads or by a Dask cluster. Each result has the form that the command prints under `--json`.
"""
