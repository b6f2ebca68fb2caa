"""The Python module, from the installed wheel."""

import _thread
import io
import threading
import warnings
from importlib import metadata

import mirrortest as mt
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import tomllib
from conftest import ROOT, run

TABLES = ROOT / "tests/fixtures/survey/tables"
SMALL = {"rater": ["Ash", "Elm", "Oak", "Yew"], "target": ["Ash"] * 4, "score": [9, 6, 7, 8]}

pytestmark = pytest.mark.filterwarnings("ignore::mirrortest.MirrortestWarning")


@pytest.mark.parametrize(
    "read, kind",
    [(pd.read_csv, pd.DataFrame), (pl.read_csv, pl.DataFrame), (lambda path: pl.read_csv(path).to_arrow(), pa.Table)],
)
def test_frames_give_the_commands_estimates_to_the_last_bit(read, kind, tmp_path):
    files = {name: TABLES / f"{name}.csv" for name in ["ratings", "models", "lineups"]}
    run("analyze", *files.values(), "--scale", "1:10", "--resamples", 200, "--no-report", "--out", tmp_path / "out")
    results = mt.analyze({name: read(path) for name, path in files.items()}, scale=(1, 10), resamples=200)
    assert isinstance(results.estimates, kind)
    results.frames = "polars"
    assert len(results.estimates) > 500
    assert results.estimates.equals(pl.read_parquet(tmp_path / "out/estimates.parquet"))


def test_results_are_read_compared_drawn_saved_and_loaded(tmp_path):
    results = mt.analyze(TABLES / "ratings.csv", only=["leaderboard"], ci="t")
    assert results["peer_score.aster_4o"].sentence == "The peer score of Aster 4o is 6.07 (95% CI 5.66 to 6.48)."
    keys = ["peer_score.dune_3_mini", "peer_score.aster_4o"]
    assert results.compare(*keys).estimate == pytest.approx(results[keys[0]].estimate - results[keys[1]].estimate)
    assert "<table>" in results._repr_html_() and "Dune 3 Mini" in repr(results)
    figure = results.figure("ego", title="Vanity")
    assert "Vanity" in figure._repr_svg_() and figure.png.startswith(b"\x89PNG")
    results.save(tmp_path / "out")
    assert mt.load(tmp_path / "out")["mean_ego"] == results["mean_ego"]
    assert "mean_eg" not in results
    with pytest.raises(KeyError, match='did you mean "mean_ego"'):
        results["mean_eg"]


def test_fit_keeps_the_formulas_columns_and_robust_grades():
    frame = pl.read_csv(TABLES / "ratings.csv").with_columns(double=2 * pl.col("score"))
    assert mt.fit(frame, "score ~ double | rater", ci="t")["coefficient.double"].estimate == pytest.approx(0.5)
    grades = mt.robust({"ratings": frame}, only=["leaderboard"], resamples=50).table("robustness")["grade"]
    assert len(grades) > 0 and set(grades) <= {"robust", "fragile", "fails"}


def test_a_lost_row_is_a_python_warning_and_is_listed():
    frame = pd.DataFrame(SMALL | {"score": [9, 6, "seven or so", 8]})
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        results = mt.analyze(frame)
    assert [one.filename for one in caught if one.message.code == "rows_with_problems"] == [__file__]
    assert results.problems[["line", "value"]].values.tolist() == [[3, "seven or so"]]
    assert results["ego.ash"].estimate == 2


@pytest.mark.parametrize(
    "data, options, wording",
    [
        (pd.concat([pd.DataFrame(SMALL)] * 2), {}, 'duplicates="mean"'),
        (pd.DataFrame(SMALL), {"level": 95}, "level=0.95"),
        (pd.DataFrame(SMALL), {"ci": "wide"}, 'ci="wide"'),
        (pd.read_csv(io.StringIO("judge,target,score\nA,B,5\nB,A,6")), {"table": "ratings"}, 'map={"rater": "judge"}'),
    ],
)
def test_an_error_names_arguments_and_no_flag(data, options, wording):
    with pytest.raises(mt.MirrortestError) as raised:
        mt.analyze(data, **options)
    assert wording in str(raised.value) and "--" not in str(raised.value) and raised.value.code


def test_the_typed_options_are_the_commands_flags():
    assert {*mt.Options.__annotations__, "formula", "detect"} == set(dict(mt._core.arguments()))
    with pytest.raises(TypeError, match="did you mean 'resamples'"):
        mt.demo(resampels=5)


def test_other_threads_run_and_ctrl_c_stops_the_work():
    # The timer fires only if the GIL is free, and the work would take many minutes.
    threading.Timer(1, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        mt.robust(TABLES, resamples=1_000_000)
    assert mt.analyze(pd.DataFrame(SMALL))["ego.ash"].estimate == 2


def test_the_wheel_has_its_types_and_the_licence_of_each_crate_that_the_manifest_names():
    files = {file.name: file for file in metadata.files("mirrortest")}
    assert {"py.typed", "_core.pyi"} <= files.keys()
    licences = files["THIRD-PARTY-LICENSES.txt"].read_text()
    manifest = tomllib.loads((ROOT / "Cargo.toml").read_text())
    assert [name for name in manifest["dependencies"] if f"\n{name} " not in licences] == []
