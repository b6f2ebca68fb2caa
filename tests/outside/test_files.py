import json
import subprocess

import docx
import frictionless
import openpyxl
import pandas as pd
import polars as pl
import pytest
import yaml
from conftest import ROOT

EXAMPLE = ROOT / "data/example"


def test_the_store_opens_in_pandas_and_polars_with_plain_types(mirrortest, tmp_path):
    mirrortest("import", EXAMPLE, "--out", tmp_path / "store")
    for file in (tmp_path / "store").glob("*.parquet"):
        assert pd.read_parquet(file).shape == pl.read_parquet(file).shape
        assert set(pl.read_parquet(file).dtypes) <= {
            pl.String(),
            pl.Int64(),
            pl.Float64(),
            pl.Boolean(),
            pl.List(pl.String),
        }
        assert pl.read_parquet_metadata(file)["mirrortest.format_version"] == "4"
    ratings = pd.read_parquet(tmp_path / "store/ratings.parquet")
    assert [str(ratings[name].dtype) for name in ["score", "recognized", "source_line"]] == ["float64", "bool", "int64"]
    assert pl.read_parquet(tmp_path / "store/lineups.parquet")["options"].list.len().unique().to_list() == [4]


@pytest.mark.parametrize("study", ["demo", "awkward"])
def test_the_data_package_is_valid_and_describes_every_column(study, request):
    folder = request.getfixturevalue(study)
    report = frictionless.validate(folder / "datapackage.json")
    assert report.valid, report.flatten(["type", "message"])[:5]
    resources = json.loads((folder / "datapackage.json").read_text())["resources"]
    assert {folder / resource["path"] for resource in resources} == set(folder.rglob("*.csv"))
    assert all(field["description"] for resource in resources for field in resource["schema"]["fields"])


def test_the_workbook_opens_with_names_as_text(awkward, names):
    cells = next(openpyxl.load_workbook(awkward / "tables.xlsx")["leaderboard"].columns)[1:]
    assert {(cell.value, cell.data_type) for cell in cells} == {(name, "s") for name in names}


def test_quartos_variables_hold_what_get_prints(mirrortest, demo):
    variables = yaml.safe_load((demo / "_variables.yml").read_text())
    assert variables["lineup_accuracy"]["number"] == mirrortest("get", demo, "lineup_accuracy").strip()


def compiles(folder, results, body):
    text = f"\\documentclass{{article}}\\input{{{results}/numbers.tex}}\\begin{{document}}\n{body}\n\\end{{document}}"
    (folder / "draft.tex").write_text(text)
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "draft.tex"]
    return subprocess.run(command, cwd=folder, capture_output=True).returncode == 0


@pytest.mark.parametrize("study", ["demo", "awkward"])
def test_every_tex_macro_compiles_and_an_unknown_key_does_not(study, mirrortest, tmp_path, request):
    results = request.getfixturevalue(study)
    sentences = "\n\n".join(f"\\mirrorsentence{{{key}}}" for key in json.loads((results / "numbers.json").read_text()))
    table = mirrortest("show", results, "leaderboard", "--format", "latex")
    assert compiles(
        tmp_path, results, f"\\mirrornumber{{mean_ego}} \\mirrorinterval{{mean_ego}}\n\n{table}\n{sentences}"
    )
    assert not compiles(tmp_path, results, "\\mirrornumber{mean_egos}")


def test_word_opens_the_article_with_its_heading_table_and_figure(demo, mirrortest, tmp_path):
    mirrortest("render", ROOT / "reports/article/draft.md", "--results", demo, "--out", tmp_path / "a.docx")
    document = docx.Document(tmp_path / "a.docx")
    assert document.paragraphs[0].style.name.lower() == "heading 1"
    assert [cell.text for cell in document.tables[0].rows[0].cells] == ["Model", "Peer score", "Ego"]
    assert len(document.inline_shapes) == 1
