"""A matplotlib figure as a small SVG that reads on light and dark pages, or as a file for print."""

import io
import re
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from matplotlib.figure import Figure

INK = "#1f2328"
_STYLE = (
    f"<style>svg{{color:{INK};font-family:system-ui,'DejaVu Sans',sans-serif}}"
    "@media (prefers-color-scheme:dark){svg{color:#e6edf3}}</style>"
)
_SETTINGS = {
    **dict.fromkeys(
        ["text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color", "ytick.color"], INK
    ),
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "tgbench",  # Equal plots are then equal files.
    "text.parse_math": False,  # Names are users' text, never formulas.
}
# What half of matplotlib's file is made of, and no picture needs.
_NEEDLESS = re.compile(
    r"(?<=\.\d\d)\d+| ?font-family: [^;\"]*;| id=\"[\w.]+_\d+\"| transform=\"rotate\(-0 [^\"]*\"|\n"
)


def drawn(draw: "Callable[[Figure], None]", comment: str = "") -> str:
    import matplotlib.style  # Slow to import, and most runs draw nothing.
    from matplotlib.figure import Figure

    with matplotlib.style.context(["default", _SETTINGS]), warnings.catch_warnings():
        # The browser sets the text, in fonts of its own.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure, picture = Figure(layout="constrained"), io.StringIO()
        draw(figure)
        blank = dict.fromkeys(["Date", "Creator", "Format", "Type"])
        figure.savefig(picture, format="svg", transparent=True, metadata=blank)
    # Only within tags, because what lies between them is users' text.
    drawing = re.sub(r"(?:\n *)?<[^>]*>", _trimmed, picture.getvalue())
    return drawing.replace("</svg>", f"{_STYLE}\n{comment}\n</svg>")


def for_print(draw: "Callable[[Figure], None]", format: str) -> bytes:
    import matplotlib.style
    from matplotlib.figure import Figure

    # Publishers refuse the Type 3 fonts that matplotlib embeds by default.
    with matplotlib.style.context(["default", _SETTINGS, {"font.size": 9, "pdf.fonttype": 42}]):
        figure, picture = Figure(layout="constrained"), io.BytesIO()
        draw(figure)
        figure.savefig(picture, format=format, dpi=300)
    return picture.getvalue()


def shortened(label: str, longest: int) -> str:
    return label if len(label) <= longest else f"{label[: longest - 1]}…"


def _trimmed(tag: re.Match[str]) -> str:
    return _NEEDLESS.sub("", tag[0].lstrip()).replace(f": {INK}", ": currentColor")
