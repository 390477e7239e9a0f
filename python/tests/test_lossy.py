import json
import os
import pickle
import runpy
import tempfile
import warnings
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from compression_recommendations import Recommendations
from compression_recommendations.requirements.abc import Requirement
from compression_requirement_checks import check_safety_requirement
from samples import NUMBER_TYPES, assert_same, awkward, layouts

import gridpress
from gridpress import lossy

CORPUS = Path(__file__).parents[3] / "shared" / "corpus"


def corpus():
    if not CORPUS.is_dir():
        pytest.skip("needs the corpus in ../shared")
    return {case.name: case.load() for case in runpy.run_path(str(CORPUS / "cases.py"))["cases"]()}


def published_terms(x):
    """Returns a requirement of every kind that the reference checker has, at sizes that suit x."""
    low, middle, high = (float(v) for v in np.percentile(x[np.abs(x) < 1e19], [2, 50, 98], method="nearest"))
    bound = (high - low) / 300 or 0.01
    absolute = {"kind": "max-pointwise-absolute-error-bound", "value": bound}
    relative = {"kind": "max-pointwise-relative-error-bound", "value": 0.01}
    conditions = [
        {"kind": "data-limits", "minimum": low, "maximum": high},
        {"kind": "isovalue", "value": middle},
        {"kind": "missing-value", "value": middle},
    ]
    return [
        absolute,
        relative,
        {"kind": "max-pointwise-range-relative-error-bound", "value": 0.001},
        {"kind": "max-pointwise-quadratic-error-bound", "value": bound, "minimum": low, "maximum": high},
        {"kind": "mean-absolute-error-bound", "value": bound},
        {"kind": "mean-relative-error-bound", "value": 0.001},
        {"kind": "mean-range-relative-error-bound", "value": 0.001},
        {"kind": "any", "requirements": [absolute, relative]},
        {"kind": "lossless"},
        *({"kind": "all", "requirements": [absolute, condition]} for condition in conditions),
    ]


def spelt(config):
    """Returns our spelling of a requirement, by publishing it for the land mask, which has no units."""
    only = {"filters": [{"kind": "grib-short-name", "value": "lsm"}], "requirements": [config]}
    with tempfile.NamedTemporaryFile("w") as file, mock.patch.dict(os.environ, GRIDPRESS_RECOMMENDATIONS=file.name):
        json.dump({"recommendations": [only]}, file)
        file.flush()
        resolved = lossy.resolve({"lsm": lossy.Description(np.float64, "x", (9,), {})}, "lsm:recommended")
    return resolved["lsm"].text if resolved else "lossless"


def reference_accepts(x, y, config):
    if "mean" not in config["kind"]:
        # Its fractions are slow. A pointwise verdict depends on a point's two values and the range, and no more.
        bits = [np.unique(z.ravel().view(f"u{z.itemsize}"), return_inverse=True)[1] for z in (x, y)]
        _, distinct = np.unique(bits[0] * x.size + bits[1], return_index=True)
        x, y = x.ravel()[distinct], y.ravel()[distinct]
    return check_safety_requirement(original=x, reconstructed=y, requirement=Requirement.from_config(**config))


def assert_reference_accepts(x):
    for config in published_terms(x):
        require = spelt(config)
        for y in gridpress.decode(gridpress.encode(x, require=require)), gridpress.quantize(x, require):
            assert reference_accepts(x, y, config), require
            assert gridpress.check(x, y, require).ok, require
            assert_same(np.isnan(y), np.isnan(x))


def test_the_reference_checker_sees_one_wrong_point(field):
    x = field[:2, :20, :30].round()
    y = x.copy()
    y[1, 7, 9] = 1e6
    assert not any(reference_accepts(x, y, config) for config in published_terms(x))


def test_the_reference_checker_accepts_every_kind_of_term(field):
    x = field[:2, :20, :30] - np.float32(285)
    x[0, :3, :4], x[1, 0, :5] = np.nan, [np.inf, -np.inf, 0, -0.0, 1e-44]
    assert_reference_accepts(x)


@pytest.mark.slow
def test_the_reference_checker_accepts_the_corpus():
    for x in corpus().values():
        assert_reference_accepts(x)


@pytest.mark.slow
def test_whole_corpus_cases_keep_every_promise():
    for name, x in corpus().items():
        exact = len(gridpress.encode(x))
        bound = published_terms(x)[0]["value"]
        others = ["keep-bits=9", f"abs={bound},bias={bound / 1000}", f"gradient={bound}@-1:2:periodic"]
        for require in [spelt(config) for config in published_terms(x)] + others:
            blob = gridpress.encode(x, require=require)
            report = gridpress.check(x, gridpress.decode(blob), require)
            assert report.ok and report.guard_ok, (name, require)
            assert len(blob) <= exact, (name, require)
            if require.startswith("mean-abs") and x.dtype.kind == "f" and report.max_error:
                assert report.mean_error >= 0.9 * bound or report.error_over_std > 0.1, (name, require)
        for require in "mean-abs=1e30", "mean-rel=1000", "mean-range-rel=10":
            y, present = gridpress.decode(gridpress.encode(x, require=require)), np.abs(x) < 1e19
            before, after = x[present].astype(float), y[present].astype(float)
            assert len(np.unique(after)) >= min(16, len(np.unique(before))), (name, require)
            assert np.sqrt(np.mean((after - before) ** 2)) < before.std() / 4, (name, require)


@pytest.mark.parametrize("dtype", NUMBER_TYPES)
def test_every_type_and_layout(dtype):
    values = awkward(dtype)
    quantized = gridpress.quantize(values, "abs=3")
    assert quantized.dtype == values.dtype
    assert 0 < gridpress.check(values, quantized, "abs=3").max_error <= 3
    assert not gridpress.check(values, quantized, "abs=0.5")
    for x in layouts(values):
        assert_same(gridpress.quantize(x, "abs=3"), quantized)
        assert gridpress.check(x, gridpress.decode(gridpress.encode(x, require="abs=3")), "abs=3")
        assert_same(x, values)


def assert_quantize_matches_the_grid_families(x, require):
    own = len(gridpress.encode(x, require=require, coder="rans"))  # naming a coder leaves only those
    assert len(gridpress.encode(gridpress.quantize(x, require))) < 1.05 * own, require


@pytest.mark.parametrize(
    "require", ["abs=0.01", "abs=0.07", "rel=0.1%", "rel=0.01%", "abs=0.3|rel=0.1%", "mean-abs=0.01"]
)
def test_the_lossless_coder_finds_the_grid(field, require):
    x = field + np.random.default_rng(0).normal(0, 0.1, field.shape).astype(np.float32)
    assert_quantize_matches_the_grid_families(x, require)


@pytest.mark.slow
def test_the_lossless_coder_finds_the_grid_on_the_corpus():
    for x in corpus().values():
        bound = published_terms(x)[0]["value"]
        for require in "rel=5%", "rel=1%", "rel=0.1%", "rel=0.02%", f"abs={bound}", f"abs={bound / 30}|rel=1%":
            assert_quantize_matches_the_grid_families(x, require)


@pytest.mark.parametrize(
    ("require", "cause"),
    [("abs=0,01", "decimal point"), ("abs=-1", "negative"), ("ab=1", "unknown term"), ("gradient=1@3", "no axis")],
)
def test_a_wrong_requirement_is_named(field, require, cause):
    for call in gridpress.quantize, gridpress.encode, lambda x, require: gridpress.check(x, x, require):
        with pytest.raises(ValueError, match=cause):
            call(field, require=require)


def test_check_wants_the_same_type_and_shape(field):
    assert gridpress.check(field, field.astype(">f4"), "lossless").ok
    for other in field[1:], field.astype(np.float64):
        with pytest.raises(ValueError, match="the original is float32"):
            gridpress.check(field, other, "abs=1")


def test_a_variable_is_encoded_in_chunks_against_its_whole_range(field):
    variable = lossy.Variable.plain("range-rel=1%", field.shape, missing=[-999])
    assert variable.needs_survey
    variable = pickle.loads(pickle.dumps(variable.surveyed([variable.survey(field, (0, 0, 0))])))
    chunk = np.full((6, 30, 30), -1, np.float32)
    chunk[:, :10] = field[:, 40:, :30]
    for decoded in gridpress.decode(variable.encode(chunk, (0, 40, 0))), variable.quantize(chunk, (0, 40, 0)):
        assert (decoded[:, 10:] == -1).all()
        assert 0.01 * np.ptp(chunk[:, :10]) < np.abs(decoded - chunk).max() <= 0.01 * np.ptp(field)


def test_the_tallies_of_chunks_give_the_report_on_the_whole(field):
    variable = lossy.Variable.plain("abs=0.1", field.shape)
    field[0, 0, 0] = 0
    decoded = field + np.float32(0.05)
    decoded[4, 1, 2] += 1
    report = variable.report(variable.tally(field[i : i + 3], decoded[i : i + 3], (i, 0, 0)) for i in (0, 3))
    whole = gridpress.check(field, decoded, "abs=0.1")
    assert report["failures"] == whole.failures and "[4 1 2]" in whole.failures[0]
    assert report["mean_error"] == pytest.approx(whole.mean_error)


def test_recommended_takes_each_published_requirement_and_says_where_there_is_none():
    def variable(*dims, **attrs):
        return lossy.Description(np.float32, dims, (3,) * len(dims), attrs)

    dataset = {"level": variable("level", units="hPa"), "q": variable("level", "x"), "odd": variable("x")}
    dataset |= {"tp": variable("x", units="m"), "air": variable("x", GRIB_shortName="2t", units="K")}
    with pytest.warns(UserWarning, match="odd has no published requirement, so it stays lossless"):
        resolved = lossy.resolve(dataset, "recommended")
    assert list(lossy.resolve(dataset, "tp: recommended")) == ["tp"]
    assert {name: found.text for name, found in resolved.items()} == {
        "q": "rel=0.01",
        "tp": "mean-abs=1e-05,min=0",
        "air": "abs=0.01",
    }


def short_names(config):
    if config["kind"] == "grib-short-name":
        yield config["value"]
    for inner in config.get("filters", []):
        yield from short_names(inner)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*states no units")
def test_every_published_requirement_is_found_and_holds_as_its_authors_check_it(field):
    field = ((field - field.min()) / np.ptp(field))[:2, :9, :9]
    for recommendation in Recommendations.provide.recommendations:
        filters = [one.get_config() for one in recommendation.filters]
        kind = next(one["value"] for one in filters if one["kind"] == "level-kind")
        attrs = {"GRIB_typeOfLevel": "isobaricInhPa" if kind == "pressure" else "surface"}
        name = next(name for one in filters for name in short_names(one))
        with warnings.catch_warnings():
            warnings.filterwarnings("error", ".*stays lossless")
            resolved = lossy.resolve({name: lossy.Description(field.dtype, "tyx", field.shape, attrs)}, "recommended")
        decoded = gridpress.quantize(field, resolved[name].text) if resolved else field
        assert all(reference_accepts(field, decoded, one.get_config()) for one in recommendation.requirements), name
