"""The places that the accessor writes to, and datasets to write there."""

import h5py
import xarray as xr

import gridpress.xarray


class Format:
    def __init__(self, name, folder):
        self.name, self.folder, self.path = name, folder, folder / "out"
        self.chunks_key = "chunksizes" if name == "netcdf" else "chunks"

    def save(self, dataset, **options):
        if self.name == "netcdf":
            return dataset.gridpress.to_netcdf(self.path, **options)
        return dataset.gridpress.to_zarr(self.path, zarr_format=int(self.name[-1]), **({"mode": "w"} | options))

    def append(self, dataset, **options):
        return dataset.gridpress.to_zarr(self.path, append_dim="time", **options)

    def open(self, **options):
        return xr.open_dataset(self.path, engine="netcdf4" if self.name == "netcdf" else "zarr", **options)

    def load(self, **options):
        with self.open(**options) as dataset:
            return dataset.load()

    def first_chunk(self, name):
        """Describes the stream in a 3-D variable's first chunk."""
        if self.name != "netcdf":
            return gridpress.inspect((self.path / name / ("0.0.0" if self.name == "zarr2" else "c/0/0/0")).read_bytes())
        with h5py.File(self.path) as file:
            return gridpress.inspect(file[name].id.read_direct_chunk((0, 0, 0))[1])

    def files(self):
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}


def packed(dataset, folder, name="packed.nc", **attrs):
    """Returns the dataset as it is read from a file that packs it to its own range, as the CDS did."""
    low, high = float(dataset.t2m.min()), float(dataset.t2m.max())
    packing = {"scale_factor": (high - low) / 65000, "add_offset": (high + low) / 2, "_FillValue": -32767}
    dataset = dataset.assign(t2m=dataset.t2m.assign_attrs(attrs))
    dataset.to_netcdf(folder / name, encoding={"t2m": {"dtype": "i2", "zlib": True, **packing}})
    return xr.load_dataset(folder / name)


def unreadable(weather):
    def fail(block):
        raise RuntimeError("no more")

    return weather.assign(t2m=weather.t2m.copy(data=weather.t2m.chunk(time=1).data.map_blocks(fail, dtype="f4")))
