"""The report page, as a browser parses it."""

import base64
import io
import subprocess
import sys
from html.parser import HTMLParser

import netCDF4
import numpy as np
import pytest
from PIL import Image

MARKUP = '<script>alert(1)</script><img src=x onerror="alert(2)">'


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(path.read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def images(self, title):
        return [attributes["src"] for tag, attributes in self.tags if tag == "img" and attributes["alt"] == title]


@pytest.fixture
def command(tmp_path, field):
    with netCDF4.Dataset(tmp_path / "in.nc", "w") as file:
        for name, length in zip(("time", "lat", "lon"), field.shape, strict=True):
            file.createDimension(name, length)
        file.createVariable("lat", "f4", ("lat",))[:] = np.arange(field.shape[1])
        variable = file.createVariable("t<b>", "f4", ("time", "lat", "lon"), fill_value=-999)
        variable.long_name = variable.units = MARKUP
        variable[:] = field
        variable[:, :10] = np.ma.masked
        file.createVariable("empty", "f4", ("lat", "lon"), fill_value=np.nan)
        file.createVariable("flat", "i2", ("lon",))[:] = 7

    def run(*words):
        return subprocess.run([sys.executable, "-m", "gridpress", *words], cwd=tmp_path, capture_output=True).returncode

    assert run("compress", "in.nc", "out.nc", "--require", "t<b>:abs=0.1") == 0
    return run


def test_page_is_whole_and_text_stays_text(command, tmp_path):
    assert command("report", "in.nc", "out.nc", "page.html") == 0
    page = Page(tmp_path / "page.html")
    assert MARKUP in page.text and "t<b>" in page.text and "abs=0.1: holds" in page.text
    assert not {"script", "b", "link"} & {tag for tag, _ in page.tags}
    assert all(attributes["src"].startswith("data:image/") for tag, attributes in page.tags if tag == "img")
    assert [len(page.images(title)) for title in ("Original", "Result", "Error")] == [3, 3, 3]
    assert len(page.images("Histogram of the error")) == 2 and len(page.images("Power spectra along the rows")) == 1
    # Latitude ascends, so the missing first rows are at the bottom.
    original = Image.open(io.BytesIO(base64.b64decode(page.images("Original")[0].partition(",")[2])))
    opaque = np.asarray(original.convert("RGBA"))[..., 3] > 0
    assert opaque.shape == (50, 70) and opaque[:40].all() and not opaque[40:].any()


def test_a_broken_bound_is_shown_and_fails(command, tmp_path):
    with netCDF4.Dataset(tmp_path / "in.nc", "a") as file:
        file["t<b>"][2, 30, 30] += 1
    assert command("report", "in.nc", "out.nc", "page.html") == 1
    assert "abs=0.1: FAILED" in Page(tmp_path / "page.html").text


def test_no_file_is_overwritten_unasked(command, tmp_path):
    before = (tmp_path / "out.nc").read_bytes()
    (tmp_path / "page.html").write_text("mine")
    assert command("report", "in.nc", "out.nc", "out.nc", "--force") == 1
    assert command("report", "in.nc", "out.nc", "page.html") == 1
    assert (tmp_path / "out.nc").read_bytes() == before and (tmp_path / "page.html").read_text() == "mine"
    assert command("report", "in.nc", "out.nc", "page.html", "--force") == 0
