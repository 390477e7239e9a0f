"""The installed package carries the licences of the Go modules that it links."""

import re

import pytest

from gridpress._installation import ROOT


@pytest.mark.parametrize("pattern", ["bin/gridpress", "lib/gridpress/libgridpress_go.*"])
def test_each_linked_module_has_its_notice(pattern):
    (binary,) = ROOT.glob(pattern)
    # Go's linker writes a line for each module into the binary.
    modules = re.findall(rb"\ndep\t(\S+)\t(\S+)", binary.read_bytes())
    notices = (ROOT / "share/doc/gridpress/NOTICES.txt").read_bytes()
    assert modules
    assert [path for path, version in modules if b"==== %s %s: " % (path, version) not in notices] == []
    assert b"==== Go's runtime and standard library: LICENSE" in notices
