"""Tables as LaTeX that pdflatex compiles, whatever names they hold."""

import unicodedata
from collections.abc import Iterable
from functools import cache

from pointrank.reporting.tables import Column, Table

PACKAGES = "booktabs,graphicx,longtable"
ROWS_ON_A_PAGE = 45

_SYMBOLS = {
    **{char: f"\\{char}" for char in "&%$#_{}"},
    **{char: f"{{{char}}}" for char in "[]*`"},  # these would join the \\ before them, or form a ligature
    **{char: f"${char}$" for char in "<>|"},
    **{char: char for char in "ßæÆœŒøØłŁı–—‘’“”…°"},
    "\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}", '"': "''", "-": "-{}",
    "±": r"$\pm$", "×": r"$\times$", "−": "$-$", "²": "$^2$", "ᴿ": "$^R$", "·": r"$\cdot$", "∞": r"$\infty$",
    "α": r"$\alpha$", "ε": r"$\varepsilon$", "μ": r"$\mu$", "χ": r"$\chi$", "≤": r"$\le$", "≥": r"$\ge$",
}  # fmt: skip
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327", "`'^~=u.\"rHvc", strict=True)
)


@cache
def _letter(char: str) -> str:
    if char in _SYMBOLS:
        return _SYMBOLS[char]
    if char.isspace():
        return " "
    if char.isascii() and char.isprintable():
        return char
    parts = unicodedata.normalize("NFD", char)
    if parts[0].isascii() and parts[1:] in _ACCENTS:
        return f"\\{_ACCENTS[parts[1:]]}{{{parts[0]}}}"
    return f"(U+{ord(char):04X})"


def escape(text: str) -> str:
    """`text` as LaTeX. A letter that pdflatex's default fonts lack is given by its code point."""
    return "".join(map(_letter, unicodedata.normalize("NFC", text)))


def table_source(table: Table) -> str:
    """A fragment for `\\input`."""
    caption = escape(table.caption)
    panels = [_panel(panel, "Continued." if index else caption) for index, panel in enumerate(table.panels)]
    return "\n".join([f"% Needs \\usepackage{{{PACKAGES}}}", *panels, ""])


def document_source(fragments: Iterable[str]) -> str:
    """A whole document that inputs the named fragments."""
    preamble = [r"\documentclass{article}", r"\usepackage[margin=2cm]{geometry}", f"\\usepackage{{{PACKAGES}}}"]
    body = [f"\\input{{{name}}}\\clearpage" for name in fragments]
    return "\n".join([*preamble, r"\begin{document}", *body, r"\end{document}", ""])


def _panel(columns: list[Column], caption: str) -> str:
    layout = "".join(r"p{0.3\linewidth}" if column.wraps else "lr"[column.numeric] for column in columns)
    head = [r"\toprule", _row(escape(column.title) for column in columns), r"\midrule"]
    rows = [
        _row(f"\\textbf{{{escape(text)}}}" if bold else escape(text) for text, bold in cells)
        for cells in zip(*(column.cells for column in columns), strict=True)
    ]
    if len(rows) > ROWS_ON_A_PAGE:
        opening = [r"{\scriptsize\setlength{\tabcolsep}{3pt}", f"\\begin{{longtable}}{{{layout}}}"]
        heads = [f"\\caption{{{caption}}} \\\\", *head, r"\endfirsthead", *head, r"\endhead"]
        return "\n".join([*opening, *heads, *rows, r"\bottomrule", r"\end{longtable}}"])
    opening = [r"\begin{table}[htbp]\centering\small", f"\\caption{{{caption}}}\\smallskip"]
    shrunk = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
    tabular = [f"\\begin{{tabular}}{{{layout}}}", *head, *rows, r"\bottomrule", r"\end{tabular}}"]
    return "\n".join([*opening, shrunk, *tabular, r"\end{table}"])


def _row(cells: Iterable[str]) -> str:
    return " & ".join(cells) + r" \\"
