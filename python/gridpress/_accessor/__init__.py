"""The parts of the xarray accessor.

xarray writes a dataset's structure and its small variables. The large ones, called bulk variables, are written here a
block at a time: converted to their stored form, cut into chunks, coded in parallel and handed to the host as streams.
"""
