"""docs/format.md is enough to decode the kept streams: a decoder written from it alone does so."""

import hashlib
from pathlib import Path

import pytest
from reference_decoder import decode

KEPT = Path(__file__).parents[2] / "testdata" / "format1"
DIGESTS = {name: digest for digest, name in map(str.split, (KEPT / "decoded.sha256").read_text().splitlines())}
# Level max and the lossy families have documents of their own.
NAMES = [name for name in DIGESTS if not name.startswith(("max-", "lossy-"))]


@pytest.mark.parametrize("name", NAMES)
def test_kept_stream_decodes(name):
    decoded = decode((KEPT / f"{name}.gp").read_bytes())
    assert hashlib.sha256(decoded).hexdigest() == DIGESTS[name]


@pytest.mark.parametrize(
    ("name", "position", "fault"),
    [
        ("default-raw", 5, "header check mismatch"),
        ("default-raw", -9, "block 0: checksum mismatch"),
        ("default-sha256", -1, "block 0: checksum mismatch"),
        ("default-two-blocks", -8, "block 1: checksum mismatch"),
    ],
)
def test_checks_notice_a_flipped_bit(name, position, fault):
    stream = bytearray((KEPT / f"{name}.gp").read_bytes())
    stream[position] ^= 1
    with pytest.raises(ValueError, match=fault):
        decode(bytes(stream))


def test_a_reduced_grid_decodes():
    """The suite has none, since only Go can tell the encoder a grid's rows."""
    release = KEPT.parent / "release-0.2.0"
    digest = hashlib.sha256(decode((release / "default-reduced.gp").read_bytes())).hexdigest()
    assert f"{digest}  default-reduced" in (release / "decoded.sha256").read_text().splitlines()


SUITE = KEPT.parent / "suite"


@pytest.mark.parametrize(
    "name", sorted(p.stem for p in SUITE.glob("*.gp") if not p.stem.startswith(("max-", "lossy-")))
)
def test_stream_of_todays_encoder_decodes(name):
    assert decode((SUITE / f"{name}.gp").read_bytes()) == (SUITE / f"{name}.raw").read_bytes()
