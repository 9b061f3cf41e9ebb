"""All figures share one style, sized for a journal's page and safe for colour-blind readers.

Nothing here uses pyplot, so no display is needed and no figure outlives its caller. matplotlib's
global settings are changed only while a figure is made or drawn.
"""

import io
import logging
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import cache
from typing import Any

import matplotlib.style
from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.text import Text

from boot.methods.registry import known_methods
from boot_config import defaults

# In inches: one column of a two-column page, and the whole text block.
COLUMN_WIDTH = 3.5
PAGE_WIDTH = 7.0

# Okabe and Ito's palette, without its yellow, which is faint on white.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
# Pair a colour with a marker or a dash, so that a print in grey loses nothing.
MARKERS = ("o", "s", "D", "^", "v", "P", "X")
DASHES: tuple[Any, ...] = (
    "-",
    "--",
    "-.",
    ":",
    (0, (5, 1, 1, 1, 1, 1)),
    (0, (8, 2)),
    (0, (1, 2.5)),
)
GREY = "#555555"

# matplotlib's own font has no Chinese, Japanese or Korean; it falls back on those installed.
_WIDER_FONTS = (
    *("Noto Sans CJK SC", "Noto Sans CJK JP", "Source Han Sans SC", "WenQuanYi Zen Hei"),
    *("PingFang SC", "Hiragino Sans", "Microsoft YaHei", "Malgun Gothic", "Arial Unicode MS"),
)
_FILE_OPTIONS: dict[str, dict[str, Any]] = {
    "svg": {"metadata": {"Date": None}},
    "pdf": {"metadata": {"CreationDate": None}},
    "png": {"pil_kwargs": {"compress_level": 2}},
}


def method_style(method: str) -> tuple[str, str]:
    """The colour and the marker that a method has in every figure."""
    # The default methods get the two colours that differ most.
    place = list(dict.fromkeys([*defaults.METHODS_FOR_THE_STUDY, *known_methods()])).index(method)
    return COLOURS[place], MARKERS[place]


@contextmanager
def styled() -> Iterator[None]:
    """Our look, for a block or as a decorator: every function that makes a figure needs it."""
    # Each font that is missing, or cut down to the characters used, would be logged.
    levels = {log: log.level for log in map(logging.getLogger, ("matplotlib", "fontTools"))}
    try:
        for log in levels:
            log.setLevel(logging.ERROR)
        with matplotlib.style.context(["default", _settings()]):
            yield
    finally:
        for log, level in levels.items():
            log.setLevel(level)


class StyledFigure(Figure):
    """Keeps its look when drawn later: matplotlib makes ticks and finds fonts only then."""

    def draw(self, renderer: Any) -> None:
        # Saving has set the style, and the kind of font too.
        with nullcontext() if matplotlib.rcParams["svg.hashsalt"] == "boot" else styled():
            # Saving first draws with the renderer's methods switched off, only for the layout.
            if "draw_path" in vars(renderer) and self.axes and (engine := self.get_layout_engine()):
                engine.execute(self)
            else:
                super().draw(renderer)

    def savefig(self, *arguments: Any, **options: Any) -> None:
        # The fonts for East Asian scripts are not TrueType, and a PDF that says so is malformed.
        with styled():
            is_latin = all(
                max(text.get_text(), default="") < "\u2e80" for text in self.findobj(Text)
            )
            matplotlib.rcParams["pdf.fonttype"] = 42 if is_latin else 3
            super().savefig(*arguments, **options)

    def _repr_png_(self) -> bytes:
        """Notebooks show a figure of their own accord only once pyplot has been used."""
        file = io.BytesIO()
        self.savefig(file, format="png", dpi=150)
        return file.getvalue()


def new_figure(width: float = COLUMN_WIDTH, height: float = 2.6) -> Figure:
    """An empty figure of this size in inches. Call it, and add the axes, within `styled`.

    Text is never read as mathematics, so give a log axis a plain formatter such as ``"{x:g}"``.
    """
    return StyledFigure(figsize=(width, height), layout="constrained")


def figure_bytes(figure: Figure, suffix: str, note: Callable[[str], None] = warnings.warn) -> bytes:
    """The figure as a .png, .svg or .pdf file. The same figure gives the same bytes."""
    kind = suffix.lower().removeprefix(".")
    file = io.BytesIO()
    with warnings.catch_warnings(record=True) as caught:
        warnings.filterwarnings("always", message="Glyph")
        figure.savefig(file, format=kind, **_FILE_OPTIONS[kind])
    if kind != "svg" and any("Glyph" in str(warning.message) for warning in caught):
        note(
            "Note: no installed font has all the characters of the names in the figure. "
            "Plot to .svg, which leaves fonts to the viewer, or install Noto Sans CJK."
        )
    if any("constrained_layout" in str(warning.message) for warning in caught):
        note("Note: the figure has no space for all its text. Shorten names with --rename.")
    return file.getvalue()


@cache
def _settings() -> dict[str, Any]:
    installed = set(font_manager.get_font_names())
    fallbacks = [name for name in _WIDER_FONTS if name in installed]
    return {
        "font.family": ["DejaVu Sans", *fallbacks, "sans-serif"],
        "font.size": 8,
        "text.parse_math": False,
        "axes.titlesize": 8,
        "axes.labelsize": 8,
        "axes.linewidth": 0.6,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.prop_cycle": cycler(color=COLOURS),
        "axes.formatter.useoffset": False,
        "axes.axisbelow": True,
        "figure.titlesize": 9,
        "figure.labelsize": 8,
        "grid.color": "#E4E4E4",
        "grid.linewidth": 0.5,
        "legend.fontsize": 7,
        "legend.frameon": False,
        "lines.linewidth": 1.2,
        "lines.markersize": 4,
        **{f"{axis}tick.labelsize": 7 for axis in "xy"},
        **{f"{axis}tick.major.width": 0.6 for axis in "xy"},
        "savefig.dpi": 300,
        # Text stays text, which an editor can change and a reader can search.
        "svg.fonttype": "none",
        "svg.hashsalt": "boot",
    }
