import json
import pickle
from pathlib import Path

import jsonschema
import numcodecs
import numpy as np
import pytest
import zarr
from samples import NUMBER_TYPES, assert_same, awkward, layouts

import gridpress

KINDS = {
    "3": {"serializer": gridpress.zarr.Gridpress(), "compressors": None},
    "shards": {"serializer": gridpress.zarr.Gridpress("fast"), "compressors": None, "shards": (4, 16, 16)},
    "2": {"zarr_format": 2, "compressors": gridpress.numcodecs.Gridpress()},
    "2F": {"zarr_format": 2, "compressors": gridpress.numcodecs.Gridpress(), "order": "F"},
}
VARIABLE_TEXT = [np.dtypes.StringDType()] if hasattr(np.dtypes, "StringDType") else []  # new in numpy 2
every_kind = pytest.mark.parametrize("kind", KINDS)


def create(kind, values, store=None):
    return zarr.create_array(
        {} if store is None else store, shape=values.shape, dtype=values.dtype, chunks=(2, 8, 8), **KINDS[kind]
    )


@every_kind
def test_types_with_partial_edge_chunks(kind):
    for dtype in [*NUMBER_TYPES, "f2", ">f2", "?", "M8[s]", ">m8[ns]"]:
        values, store = awkward(dtype), {}
        create(kind, values, store)[...] = values
        assert_same(zarr.open_array(store)[...], values)


@every_kind
def test_memory_layouts(kind):
    values = awkward("f4")
    for laid_out in layouts(values):
        array = create(kind, values)
        array[...] = laid_out
        assert_same(array[...], values)
        assert_same(laid_out, values)


@every_kind
def test_appends_regions_and_pickling(kind, tmp_path):
    values = awkward("f8")
    array = create(kind, values, tmp_path)
    array[...] = values
    array.append(values[:2])
    array[1:4, 5:9, 7] = 0.1
    want = np.concatenate([values, values[:2]])
    want[1:4, 5:9, 7] = 0.1
    assert_same(pickle.loads(pickle.dumps(array))[...], want)


@pytest.mark.parametrize("kind", ["3", "2"])
@pytest.mark.parametrize("shape", [(), (0, 3), (600, 600)])
def test_scalar_empty_and_large_chunks(kind, shape):
    values = np.random.default_rng(0).normal(size=shape)
    assert_same(zarr.create_array({}, data=values, chunks=tuple(max(n, 1) for n in shape), **KINDS[kind])[...], values)


@pytest.mark.filterwarnings("ignore::zarr.errors.UnstableSpecificationWarning")
@pytest.mark.parametrize("dtype", ["U4", "S3", "c8", "i2,f8", *VARIABLE_TEXT], ids=str)
def test_other_data_is_refused_by_format_3_and_stored_by_format_2(dtype):
    values = np.arange(12).reshape(2, 3, 2).astype(dtype)
    for kind in ("3", "shards"):
        with pytest.raises(TypeError, match="gridpress takes real numbers"):
            create(kind, values)
    array = create("2", values)
    array[...] = values
    assert array[...].tolist() == values.tolist()


@pytest.mark.filterwarnings("ignore::zarr.errors.ZarrUserWarning")
@pytest.mark.parametrize("kind", ["3", "shards"])
@pytest.mark.parametrize(
    ("dtype", "ahead"),
    [
        ("f4", {"name": "numcodecs.bitround", "configuration": {"keepbits": 10}}),
        ("i4", {"name": "numcodecs.delta", "configuration": {"dtype": "i4"}}),
        ("f4", {"name": "numcodecs.fixedscaleoffset", "configuration": {"offset": 0, "scale": 10, "astype": "i2"}}),
        ("f4", {"name": "numcodecs.astype", "configuration": {"encode_dtype": "f8", "decode_dtype": "f4"}}),
        (">f8", {"name": "transpose", "configuration": {"order": (2, 0, 1)}}),
    ],
    ids=lambda case: case["name"] if isinstance(case, dict) else case,
)
def test_filters_ahead_give_what_they_give_with_the_bytes_codec(field, kind, dtype, ahead):
    options = {"data": field[:4, :16, :20].astype(dtype), "chunks": (2, 8, 8), "filters": [ahead]}
    assert_same(zarr.create_array({}, **options, **KINDS[kind])[...], zarr.create_array({}, **options)[...])


@pytest.mark.filterwarnings("ignore::zarr.errors.ZarrUserWarning")
def test_a_filter_that_hides_a_change_of_size_is_refused(field):
    ahead = {"name": "numcodecs.quantize", "configuration": {"digits": 1, "dtype": "f4", "astype": "f2"}}
    with pytest.raises(gridpress.Error, match="a filter gave float16"):
        zarr.create_array({}, data=field, filters=[ahead], **KINDS["3"])


def test_metadata_and_chunks_follow_the_specification(tmp_path, field):
    zarr.create_array(
        tmp_path / "3", data=field, chunks=field.shape, serializer=gridpress.zarr.Gridpress("fast"), compressors=None
    )
    zarr.create_array(tmp_path / "2", data=field, chunks=field.shape, **KINDS["2"])
    assert json.loads((tmp_path / "3/zarr.json").read_text())["codecs"] == [
        {"name": "gridpress", "configuration": {"level": "fast"}}
    ]
    assert json.loads((tmp_path / "2/.zarray").read_text())["compressor"] == {"id": "gridpress", "level": "default"}
    assert (tmp_path / "3/c/0/0/0").read_bytes() == gridpress.encode(field, "fast")
    assert (tmp_path / "2/0.0.0").read_bytes() == gridpress.encode(field)

    for stream in (gridpress.encode(field[0]), gridpress.encode(field.view("i4")), gridpress.encode(field)[:-1]):
        (tmp_path / "3/c/0/0/0").write_bytes(stream)
        with pytest.raises(gridpress.DamagedError):
            zarr.open_array(tmp_path / "3")[...]


@pytest.mark.parametrize(
    ("members", "valid"),
    [
        ({}, True),
        ({"configuration": {}, "must_understand": True}, True),
        *((gridpress.zarr.Gridpress(level).to_dict(), True) for level in ("fast", "default", "max")),
        ({"configuration": {"level": "best"}}, False),
        ({"configuration": {"level": 1}}, False),
        ({"configuration": {"require": "abs=1"}}, False),
    ],
)
def test_the_schema_and_the_codec_take_the_same_metadata(members, valid):
    schema = json.loads((Path(__file__).parents[2] / "docs/zarr-codec/schema.json").read_text())
    metadata = {"name": "gridpress"} | members
    assert jsonschema.Draft202012Validator(schema).is_valid(metadata) == valid
    if valid:
        assert gridpress.zarr.Gridpress.from_dict(metadata).level == members.get("configuration", {}).get(
            "level", "default"
        )
    else:
        with pytest.raises(gridpress.Error, match=r"level|require"):
            gridpress.zarr.Gridpress.from_dict(metadata)


@pytest.mark.parametrize("codec", [gridpress.zarr.Gridpress, gridpress.numcodecs.Gridpress])
def test_stored_settings_are_checked_and_never_lossy(codec):
    with pytest.raises(ValueError, match="best"):
        codec(level="best")
    with pytest.raises(TypeError, match="require"):
        codec(require="abs=1")


def test_numcodecs_takes_any_buffer(field):
    codec = numcodecs.get_codec({"id": "gridpress", "level": "fast"})
    assert bytes(codec.decode(codec.encode(b"plain bytes"))) == b"plain bytes"
    for values in (field, np.asfortranarray(field)):
        assert bytes(codec.decode(codec.encode(values))) == values.tobytes(order="A")
        out = np.empty_like(values)
        codec.decode(codec.encode(values), out=out)
        assert_same(out, field)


def test_readers_need_no_import_and_may_fork(tmp_path, python):
    values = np.arange(4 * 16 * 16.0).reshape(4, 16, 16)
    for kind in KINDS:
        create(kind, values, tmp_path / kind)[...] = values
    python(f"""
        import multiprocessing, zarr

        def total(kind):
            return zarr.open_array(kind)[...].sum()

        assert total("3") == {values.sum()}
        with multiprocessing.get_context("fork").Pool(2) as pool:
            assert set(pool.map(total, {list(KINDS)})) == {{{values.sum()}}}
    """)
