"""GRIB from many files, URLs, open files and bytes, wrapped or not."""

import bz2
import gzip
import io
import json
import pickle
import re
import subprocess
import sys
import threading
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pytest
import xarray as xr
from test_grib import DATA, PRODUCTS

import gridpress


def messages(path):
    data = path.read_bytes()
    starts = sorted({field["offset"] for field in gridpress.grib.open(path)})
    return [data[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True)]


# Two members, two steps and two levels of one variable.
ENSEMBLE = b"".join(messages(PRODUCTS)[:8])


@pytest.fixture
def ensemble(tmp_path):
    (tmp_path / "whole.grib2").write_bytes(ENSEMBLE)
    return xr.load_dataset(tmp_path / "whole.grib2", engine="gridpress")


class Stream(io.RawIOBase):
    """Cannot seek, like a pipe or the body of a response."""

    def __init__(self, content):
        self.readinto = io.BytesIO(content).readinto

    def readable(self):
        return True


@pytest.mark.parametrize("wrap", [bytes, gzip.compress, bz2.compress])
def test_every_kind_of_source_gives_the_same(wrap, ensemble, tmp_path):
    import fsspec

    path = tmp_path / "no extension"
    content = wrap(ENSEMBLE)
    path.write_bytes(content)
    fsspec.filesystem("memory").pipe(f"{tmp_path}/run.grib2", content)
    with path.open("rb") as file:
        urls = (f"file://{path}", f"memory://{tmp_path}/run.grib2")
        for source in (path, str(path), content, bytearray(content), file, Stream(content), *urls):
            xr.testing.assert_identical(gridpress.grib.open_dataset(source), ensemble)
    xr.testing.assert_identical(xr.open_dataset(io.BytesIO(content), engine="gridpress"), ensemble)
    np.testing.assert_array_equal(gridpress.grib.open(content)[0].values(), ensemble.t[0, 0, 0])


def test_many_files_in_any_order_are_one_dataset(ensemble, tmp_path):
    paths = [tmp_path / f"f{index}.grib2" for index in range(8)]
    for index, (path, message) in enumerate(zip(paths, messages(PRODUCTS), strict=False)):
        path.write_bytes((bytes, gzip.compress, bz2.compress)[index % 3](message))
    (tmp_path / "f0.grib2.idx").write_text("1:0:d=2007032312:TMP:850 mb:anl:\n")
    mixed = [paths[5].read_bytes(), *paths[:5], *paths[6:]]
    for sources in (paths, reversed(paths), mixed, f"{tmp_path}/f*"):
        xr.testing.assert_identical(gridpress.grib.open_dataset(sources), ensemble)
    lazy = gridpress.grib.open_dataset(paths, chunks={}).t
    script = "import pickle, sys; print(float(pickle.load(sys.stdin.buffer).sum()))"
    elsewhere = subprocess.run(
        [sys.executable, "-c", script], input=pickle.dumps(lazy), capture_output=True, check=True
    )
    assert float(elsewhere.stdout) == float(lazy.sum())


def test_a_tree_of_many_files_does_not_depend_on_their_order():
    pieces = list(dict.fromkeys(messages(PRODUCTS)))
    del pieces[11]  # Only the order tells this field from the one before it.
    forwards, backwards = (gridpress.grib.open_datatree(order) for order in (pieces, pieces[::-1]))
    xr.testing.assert_identical(forwards, backwards)


def test_bad_sources_are_named(tmp_path):
    with zipfile.ZipFile(tmp_path / "era5.nc", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("data.grib", ENSEMBLE)
    (tmp_path / "cut.gz").write_bytes(gzip.compress(ENSEMBLE)[:-20])
    (tmp_path / "text.bz2").write_bytes(bz2.compress(b" " * 10**6))
    (tmp_path / "modis.hdf").write_bytes(b"\x0e\x03\x13\x01" + bytes(100))
    for name, said in {"era5.nc": "unzip", "cut.gz": "unpacked", "text.bz2": "no GRIB", "modis.hdf": "HDF4"}.items():
        with pytest.raises(gridpress.Error, match=f"{name}.*{said}"):
            xr.open_dataset(tmp_path / name, engine="gridpress")
    with pytest.raises(FileNotFoundError, match="no file matches"):
        gridpress.grib.open_dataset(f"{tmp_path}/*.grib2")
    with PRODUCTS.open() as text, pytest.raises(ValueError, match="binary"):
        gridpress.grib.open(text)


def test_the_error_of_a_source_reaches_the_caller():
    with PRODUCTS.open("rb") as file:
        field = gridpress.grib.open(file)[0]
    with pytest.raises(ValueError, match="closed file"):
        field.values()


class Handler(SimpleHTTPRequestHandler):
    """Serves ranges, unless the query says not to, and notes the size of each part of a GRIB file that it sends."""

    def do_GET(self):
        wanted = re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers.get("Range", ""))
        if not wanted or self.path.endswith("?whole"):
            return super().do_GET()
        part = Path(self.translate_path(self.path)).read_bytes()[int(wanted[1]) : int(wanted[2]) + 1]
        self.server.sent.append(len(part))
        self.send_response(206)
        self.send_header("Content-Length", str(len(part)))
        self.end_headers()
        return self.wfile.write(part)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path):
    pytest.importorskip("aiohttp")
    pytest.importorskip("requests")
    ThreadingHTTPServer.request_queue_size = 64
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path)) as server:
        server.sent = []
        server.url = f"http://127.0.0.1:{server.server_port}/run.grib2"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.fixture
def long_messages(tmp_path):
    """Twelve messages of 21 kB, most of it padding, of which the fourth has another parameter."""
    plain = messages(DATA / "packings.grib")[2]
    size = len(plain) + 20_000
    data_at = plain.index(b"\0\0\0\6\6\xff") + 6
    data = plain[data_at + 4 : -4] + bytes(20_000)
    message = plain[:8] + size.to_bytes(8) + plain[16:data_at] + (len(data) + 4).to_bytes(4) + data + b"7777"
    other = bytearray(message)
    other[message.index(b"\0\0\0\x22\4") + 10] = 6  # the dew point
    (tmp_path / "run.grib2").write_bytes(message * 3 + other + message * 8)
    return size


@pytest.mark.parametrize("index", ["none", "noaa", "ecmwf", "stale"])
def test_a_url_is_read_by_ranges(index, server, long_messages, tmp_path, monkeypatch):
    starts = [number * long_messages for number in range(12)]
    if index in ("noaa", "stale"):
        shift = 100 * (index == "stale")
        lines = (f"{n + 1}:{start + shift}:d=2007032312:TMP:surface:anl:\n" for n, start in enumerate(starts))
        (tmp_path / "run.grib2.idx").write_text("".join(lines))
    if index == "ecmwf":
        entries = (
            {"param": "dpt" if n == 3 else "t", "_offset": s, "_length": long_messages} for n, s in enumerate(starts)
        )
        (tmp_path / "run.index").write_text("".join(json.dumps(entry) + "\n" for entry in entries))
    from gridpress._grib_remote import RemoteFile

    threads, read = [], RemoteFile.read
    monkeypatch.setattr(RemoteFile, "read", lambda *given: threads.append(threading.get_ident()) or read(*given))
    (field,) = gridpress.grib.open(server.url, shortName="dpt")
    waits = threads.count(threading.get_ident())  # the requests that were made one after another
    assert waits == 1 if index in ("noaa", "ecmwf") else waits <= 13
    assert index != "ecmwf" or len(server.sent) == 3
    assert sum(server.sent) < 2 * long_messages

    assert field["shortName"] == "dpt"
    server.sent.clear()
    values = pickle.loads(pickle.dumps(field)).values()
    np.testing.assert_array_equal(values, gridpress.grib.open(tmp_path / "run.grib2")[3].values())
    assert len(server.sent) == 1


def test_a_server_without_ranges_and_a_missing_file(server, ensemble, tmp_path):
    (tmp_path / "run.grib2").write_bytes(ENSEMBLE)
    xr.testing.assert_identical(gridpress.grib.open_dataset(server.url + "?whole"), ensemble)
    with pytest.raises(FileNotFoundError):
        gridpress.grib.open(server.url + ".absent")


@pytest.mark.filterwarnings("ignore:Consolidated metadata")
@pytest.mark.parametrize("output", ["out.nc", "out.zarr"])
def test_urls_are_converted(output, server, ensemble, tmp_path):
    (tmp_path / "run.grib2").write_bytes(b"".join(messages(PRODUCTS)[:4]))
    (tmp_path / "run.grib2.gz").write_bytes(gzip.compress(b"".join(messages(PRODUCTS)[4:8])))
    gridpress.compress_file([server.url + ".gz", server.url], tmp_path / output)
    stored = xr.load_dataset(tmp_path / output).t.squeeze()
    np.testing.assert_array_equal(stored, ensemble.t.astype(stored.dtype))
