"""One self-contained HTML page, with each of its tables and figures as files beside it."""

import base64
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2
from matplotlib.figure import Figure

from pointrank import __version__
from pointrank.reporting import latex
from pointrank.reporting.style import styled
from pointrank.reporting.tables import Table, write_csv


@dataclass(frozen=True)
class Note:
    """A caveat, or the reason why something is left out."""

    text: str


@dataclass(frozen=True)
class Verdict:
    """The answer at the top of a page: a headline, the sentences behind it, and (label, value) key figures."""

    headline: str
    sentences: Sequence[str] = ()
    figures: Sequence[tuple[str, str]] = ()


@dataclass(frozen=True)
class Plot:
    """A captioned figure from `style.new_figure`. `name` is the stem of its PDF."""

    name: str
    caption: str
    figure: Figure


@dataclass(frozen=True)
class Sliders:
    """Weights that the reader moves to re-rank the models. `data` is what assets/sliders.js reads."""

    data: dict[str, Any]


@dataclass(frozen=True)
class Section:
    """A heading and what stands under it. A string is a paragraph. The files of its parts start with `prefix`."""

    title: str
    parts: Sequence["Part"]
    prefix: str = ""


Part = str | Note | Verdict | Table | Plot | Sliders | Section


def write_page(folder: Path, title: str, subtitle: str, parts: Sequence[Part]) -> Path:
    """Write report.html, tables/<name>.csv and .tex, tables/all.tex and figures/<name>.pdf; return the page's path."""
    folder.mkdir(parents=True, exist_ok=True)
    files = _Files(folder)
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("pointrank.reporting", "assets"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(kind=lambda part: type(part).__name__, zip=zip, files=files)
    html = environment.get_template("page.html").render(
        title=title, subtitle=subtitle, parts=parts, version=__version__
    )
    if files.tables:
        (folder / "tables" / "all.tex").write_text(latex.document_source(files.tables), encoding="utf-8")
    page = folder / "report.html"
    page.write_text(html, encoding="utf-8")
    return page


class _Files:
    """Saves tables and figures as the page reaches them, each under a free and portable name."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.tables: list[str] = []
        self.figures: list[str] = []

    def save_table(self, table: Table, prefix: str) -> str:
        """Return the path of its files, without their suffix."""
        stem = self._claim("tables", f"{prefix} {table.name}", self.tables)
        write_csv(table.frame if table.data is None else table.data, self.folder / f"{stem}.csv")
        (self.folder / f"{stem}.tex").write_text(latex.table_source(table), encoding="utf-8")
        return stem

    @styled()
    def save_plot(self, plot: Plot, prefix: str) -> tuple[str, str]:
        """Return the path of its PDF, and the image as a data URL."""
        path = self._claim("figures", f"{prefix} {plot.name}", self.figures) + ".pdf"
        image = io.BytesIO()
        plot.figure.savefig(image, format="svg", metadata={"Date": None}, dpi=150)
        plot.figure.set_layout_engine(None)  # the layout is settled, and takes longer than the drawing
        plot.figure.savefig(self.folder / path, metadata={"CreationDate": None}, dpi=200)
        return path, "data:image/svg+xml;base64," + base64.b64encode(image.getvalue()).decode()

    def _claim(self, subfolder: str, name: str, taken: list[str]) -> str:
        (self.folder / subfolder).mkdir(exist_ok=True)
        stem = base = re.sub(r"[^a-z0-9]+", "-", name.lower())[-100:].strip("-") or subfolder
        if stem in taken or stem == "all":
            stem = f"{base}_{len(taken) + 1}"
        taken.append(stem)
        return f"{subfolder}/{stem}"
