"""The byte-exact suite, and the files of format 1 that every release must read."""

import csv
import hashlib
from pathlib import Path

import numpy as np
import pytest
from containers import digests

import gridpress

TESTDATA = Path(__file__).parents[2] / "testdata"
CASES = list(csv.DictReader((TESTDATA / "suite/cases.tsv").read_text().splitlines(), delimiter="\t"))


# numpy has no type for plain bytes, so Python writes them as uint8.
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_suite(case):
    given = {column: value for column, value in case.items() if value != "-"}
    raw, stream = ((TESTDATA / "suite" / f"{case['name']}.{end}").read_bytes() for end in ("raw", "gp"))
    dtype = np.dtype(case["type"].replace("bytes", "uint8")).newbyteorder(case["order"])
    values = np.frombuffer(raw, dtype).reshape([int(n) for n in given.get("shape", "").split()])
    options = {name: given[name] for name in ("level", "checksum", "model", "coder", "require") if name in given}
    if case["type"] != "bytes":
        assert gridpress.encode(values, **options) == stream
    decoded = gridpress.decode(stream)
    assert (decoded.dtype, decoded.shape) == (values.dtype, values.shape)
    assert gridpress.check(values, decoded, given["require"]) if "require" in given else decoded.tobytes() == raw


def test_streams_of_format_1():
    lines = (TESTDATA / "format1/decoded.sha256").read_text().splitlines()
    assert lines
    for digest, name in map(str.split, lines):
        decoded = gridpress.decode((TESTDATA / "format1" / name).with_suffix(".gp").read_bytes())
        assert hashlib.sha256(decoded.tobytes()).hexdigest() == digest, name


def test_files_and_stores_of_format_1():
    assert digests(TESTDATA / "format1") == (TESTDATA / "format1/containers.sha256").read_text().splitlines()
