import csv
import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

from pointrank.reporting.page import Note, Plot, Section, Sliders, Verdict, write_page
from pointrank.reporting.style import new_figure, styled
from pointrank.reporting.tables import Table, write_csv

NAMES = [
    "</script><b>x</b>",
    "=1+1",
    r"50% $a_b^c$ #1 & {\input ~}",
    "[a]",
    "*b",
    "Zürich Łódź 東京",
    "a\nb",
    "PointNet++",
]


def rows_of(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    with styled():
        figure = new_figure(2)
        figure.subplots().bar(NAMES, range(len(NAMES)))
    square = pd.DataFrame(np.eye(len(NAMES)), NAMES, NAMES).reset_index()
    parts = [
        Verdict(NAMES[0], NAMES, [(NAMES[0], NAMES[0])]),
        Note(NAMES[0]),
        Sliders({"models": NAMES}),
        Table("names", " ".join(NAMES), square, bold=np.ones(square.shape)),
        Table("names", "μ ± ε, χ², α and Fᴿ", pd.DataFrame({"name": NAMES * 20, "reason": " ".join(NAMES)})),
        Section(
            NAMES[0], [Table("all", "Wide.", pd.DataFrame(np.ones((2, 300)))), Plot("a", NAMES[0], figure)], "../.."
        ),
    ]
    return write_page(tmp_path_factory.mktemp("page"), NAMES[0], NAMES[0], parts).parent


def test_names_stay_text_in_the_page_and_nothing_is_fetched(folder):
    html = (folder / "report.html").read_text(encoding="utf-8")
    assert "<b>" not in html
    assert "&lt;/script&gt;&lt;b&gt;x" in html
    assert all(address.startswith(("data:", "#")) for address in re.findall(r'(?:src|href)="([^"]*)"', html))


def test_every_table_and_figure_has_files_of_its_own(folder):
    tables = {f"tables/{stem}.{suffix}" for stem in ("names", "names_2", "all_3") for suffix in ("csv", "tex")}
    found = {path.relative_to(folder).as_posix() for path in folder.rglob("*.*")}
    assert found == {"report.html", "figures/a.pdf", "tables/all.tex", *tables}


def test_csv_text_is_no_formula_and_all_else_is_untouched(tmp_path):
    write_csv(
        pd.DataFrame({"@a": ["=1+1", " -x", "PointNet++"], "b": [-1.5, np.nan, 1 / 3], "c": 7}), tmp_path / "t.csv"
    )
    expected = [["'@a", "b", "c"], ["'=1+1", "-1.5", "7"], ["' -x", "", "7"], ["PointNet++", repr(1 / 3), "7"]]
    assert rows_of(tmp_path / "t.csv") == expected


def test_a_wide_table_is_cut_into_panels_that_lose_no_column():
    panels = Table("t", "", pd.DataFrame(np.ones((1, 60)))).panels
    assert len(panels) > 1
    assert {panel[0].title for panel in panels} == {"0"}
    assert [column.title for panel in panels for column in panel[1:]] == list(map(str, range(1, 60)))


def compile_latex(tables, scratch):
    if not shutil.which("pdflatex"):
        pytest.skip("needs pdflatex")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", f"-output-directory={scratch}", "all.tex"]
    result = subprocess.run(command, cwd=tables, capture_output=True, text=True, errors="replace")
    assert result.returncode == 0, result.stdout[-2000:]
    assert "Float too large" not in result.stdout


@pytest.mark.slow
def test_latex_compiles_with_any_names(folder, tmp_path):
    compile_latex(folder / "tables", tmp_path)
