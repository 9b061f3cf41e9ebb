"""This module writes a LaTeX table that needs only booktabs, and fits an article's page."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace

from boot.report.cells import harmless
from boot.report.grid import Block, Column, blocks, padded, span

# The article class's text width in digits: of 8-point type in a paper of 10 points, and of \small
# type in one of 12 points. Each is the case in which the fewest fit.
PAGE_WIDTH, _SMALL_WIDTH = 81, 71
# Computer Modern's widths, in digits; other characters take at most 1.7.
_WIDTHS = {
    character: width
    for characters, width in {
        ".,:;[]il'": 0.56,
        " fj-": 0.67,
        "rst_()": 0.79,
        "cez": 0.89,
        "0123456789ago*": 1.0,
        "bdhknpquvxy": 1.12,
        "MW—": 2.1,
    }.items()
    for character in characters
}
_NUMBER = re.compile(r"(<?-?(?:\d[\d.]*(?:e[+-]\d+)?|\binf\b))")
_SIGNS = str.maketrans(
    {
        **{sign: f"\\{sign}" for sign in "&%$#_{}"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\texttt{\char34}",
        "`": r"\textasciigrave{}",
        "−": "$-$",
        "×": r"$\times$",
        "Δ": r"$\Delta$",
    }
)
# pdfLaTeX stops at most characters past Latin Extended-A, and its default fonts lack these few.
_BEYOND_LATEX = re.compile(r"[^\x00-\u017f\u2013\u2014]|[«»ÐÞðþĄąĐđĘęĦħĮįĸĿŀŉŊŋŦŧŲųſ]")
_FALLBACK = (
    "% pdfLaTeX prints the code of a character that it lacks; XeLaTeX and LuaLaTeX print it.\n"
    r"\providecommand{\bootchar}[2]{\ifdefined\Umathcode#2\else[U+#1]\fi}"
)


def latex_table(columns: Sequence[Column], notes: Sequence[str], keys: int) -> str:
    """Return a table without a float, so that the paper can give it a caption and a label."""
    columns = [replace(column, measure=printed_width) for column in columns]
    is_narrow = span([column.snug for column in columns]) <= _SMALL_WIDTH
    size = r"\small" if is_narrow else r"\fontsize{8}{10}\selectfont"
    lines = [r"\noindent\begin{minipage}{\linewidth}", rf"\centering{size}\tabcolsep=1ex"]
    for block in blocks(columns, _SMALL_WIDTH if is_narrow else PAGE_WIDTH, keys=keys):
        lines += [*_tabular(block), r"\par\smallskip"]
    if notes:
        lines += [r"\raggedright\footnotesize", *(rf"{_text(note)}\par" for note in notes)]
    lines.append(r"\end{minipage}")
    if any(r"\bootchar{" in line for line in lines):
        lines.insert(0, _FALLBACK)
    return "\n".join([r"% Needs \usepackage{booktabs}.", *lines, ""])


def printed_width(text: str) -> int:
    """Return the width in digits. A character that pdfLaTeX lacks is printed as its code."""
    width = sum(_WIDTHS.get(character, 1.7) for character in text)
    # A minus sign is wider than a hyphen. The gap between columns has a third of a digit to spare.
    width += 0.9 * len(re.findall(r"-[\di]", text)) - 0.2
    return math.ceil(width + 8 * len(_BEYOND_LATEX.findall(text.translate(_SIGNS))))


def _tabular(block: Block) -> list[str]:
    def cells(line: Sequence[str]) -> list[str]:
        pairs = zip(block.columns, line, strict=True)
        return [(_numbers if column.right else _text)(text) for column, text in pairs]

    escaped = [list(map(_text, line)) for line in block.header]
    escaped += [cells(line) for row in block.rows for line in row]
    # After a rule or a row's end, a leading [ or * would be read as its argument.
    lines = (
        re.sub(r"^(?=\s*[\[*])", "{}", " & ".join(line)) + r" \\"
        for line in padded(escaped, block.columns)
    )
    alignment = "".join("r" if column.right else "l" for column in block.columns)
    body = [rf"\begin{{tabular}}{{@{{}}{alignment}@{{}}}}", r"\toprule"]
    body += [*(next(lines) for _ in block.header), r"\midrule"]
    is_tall = any(row[1:] for row in block.rows)
    for number, row in enumerate(block.rows):
        if is_tall and number > 0:
            body.append(r"\addlinespace")
        body += [next(lines) for _ in row]
    return [*body, r"\bottomrule", r"\end{tabular}"]


def _text(text: str) -> str:
    text = re.sub("-(?=-)", "-\0", harmless(text)).translate(_SIGNS).replace("\0", "{}")
    return _BEYOND_LATEX.sub(lambda match: rf"\bootchar{{{ord(match[0]):04X}}}{{{match[0]}}}", text)


def _numbers(text: str) -> str:
    """Set each number as mathematics, for its minus sign, and the words between as text."""
    parts = _NUMBER.split(text)
    parts[::2] = map(_text, parts[::2])
    for place in range(1, len(parts), 2):
        number = re.sub(r"e\+?(-?)0*(\d+)", r"{\\times}10^{\1\2}", parts[place])
        parts[place] = "$" + number.replace("inf", r"\infty") + "$"
    return "".join(parts).replace("$<", "${<}")
