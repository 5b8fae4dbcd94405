"""One board as a booktabs table. It is a single `tabular`, to go inside a paper's own float."""

import re
import textwrap
import unicodedata
from collections.abc import Iterator, Sequence

from textgen_bench._core import escaping
from textgen_bench._leaderboard.columns import MODEL, Column
from textgen_bench._leaderboard.key import Key, key_of, note_letters
from textgen_bench._leaderboard.notes import LOWERING_FLAGS
from textgen_bench._leaderboard.ranking import is_lowered, leaders
from textgen_bench._leaderboard.row import Row
from textgen_bench._leaderboard.significance import tested

_SIGNS = {"↑": r"$\uparrow$", "↓": r"$\downarrow$", "≈": r"$\approx$", "†": r"$^\dagger$"}
# Marks that TeX would join with a neighbour into another, and one that babel makes a command.
_LIGATURE = re.compile(r"-(?=-)|'(?=')|[`!?](?=`)|,(?=,)")
_QUOTE = r"\texttt{\char34}"
# What every engine sets in LaTeX's default fonts.
_SET_EVERYWHERE = (
    "ÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÑÒÓÔÕÖØÙÚÛÜÝßàáâãäåæçèéêëìíîïñòóôõöøùúûüýÿ"
    "ĆćČčĎďĚěĞğİŁłŃńŇňŐőŒœŘřŚśŞşŠšŤťŮůŰűŹźŻżŽž“”…"
    "\N{LEFT SINGLE QUOTATION MARK}\N{RIGHT SINGLE QUOTATION MARK}\N{EN DASH}\N{EM DASH}"
)
_OTHER_SCRIPT = re.compile(f"[^ -~{_SET_EVERYWHERE}{''.join(_SIGNS)}]+")
_FOR_OTHER_SCRIPTS = [
    "% XeLaTeX and LuaLaTeX set other scripts if your font has them. pdfLaTeX prints a stand-in,",
    r"% unless your preamble loads the script and says \newcommand{\tgbtext}[2]{#1}.",
    r"\providecommand{\tgbtext}[2]{\ifdefined\Umathchar#1\else#2\fi}%",
]
_NARROWEST_KEY = 60
_SIGN_AND_SPACE = re.compile(f"([±{''.join(_SIGNS)}]) ")
_TIE = "\N{NO-BREAK SPACE}"


def latex_table(rows: Sequence[Row], columns: list[Column], key: Key) -> str:
    notes = note_letters(rows, key)
    cells = [_cells(column, rows, notes) for column in columns]
    body = [_line(texts) for texts in zip(*cells, strict=True)]
    if rows[0].is_reference and len(rows) > 1:
        body.insert(1, r"\midrule")
    alignment = "".join("r" if column.is_count else "l" for column in columns)
    lines = [
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        _line([_text(column.header) for column in columns]),
        r"\midrule",
        *body,
        r"\bottomrule",
        *(
            rf"\multicolumn{{{len(columns)}}}{{l}}{{\footnotesize {line}}} \\[-2pt]"
            for line in _key(rows, columns, notes, key)
        ),
        r"\end{tabular}",
    ]
    head = [f"% {escaping.latex(rows[0].board)}", r"% It needs \usepackage{booktabs}."]
    if any(r"\tgbtext" in line for line in lines):
        head += _FOR_OTHER_SCRIPTS
    return "\n".join(head + lines)


def _line(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"


def _cells(column: Column, rows: Sequence[Row], notes: dict[str, str]) -> list[str]:
    if column.is_fact(MODEL):
        return [_model(row, notes) for row in rows]
    if not column.better:
        return list(map(_text, column.cells))
    best = leaders(rows, column.name)
    return [_score(text, row.model in best) for row, text in zip(rows, column.cells, strict=True)]


def _model(row: Row, notes: dict[str, str]) -> str:
    text = _text(row.model)
    if notes and row.all_notes:
        text += rf"\textsuperscript{{{','.join(notes[note] for note in row.all_notes)}}}"
    if row.flags:
        text += rf" {{\scriptsize\itshape {_text(', '.join(row.flags))}}}"
    return text


def _score(text: str, is_bold: bool) -> str:
    mean, _, margin = (re.sub("^-", "$-$", part) for part in text.partition(" ± "))
    mean = rf"\textbf{{{mean}}}" if is_bold else mean
    return rf"{mean} {{\scriptsize$\pm$ {margin}}}" if margin else mean


def _key(
    rows: Sequence[Row], columns: list[Column], notes: dict[str, str], key: Key
) -> Iterator[str]:
    """Broken into lines here, because a `tabular` cannot wrap text to its own width."""
    bold = [*_on_bold(rows, columns)]
    opening = {"full": [f"{rows[0].board}.", *bold], "short": bold[:2], "none": []}[key]
    prose = " ".join([*opening, *key_of(rows, columns, key)])
    # The width of the table, roughly, in characters of the key's smaller type.
    width = sum(max(map(len, [column.header, *column.cells])) + 4 for column in columns)
    width += max(len(" ".join(row.flags)) for row in rows) // 2
    for letter, text in [("", prose), *((letter, note) for note, letter in notes.items())]:
        # A sign stays with its words, and a flag or a name stays whole.
        tied = _SIGN_AND_SPACE.sub(rf"\1{_TIE}", escaping.printable(text))
        lines = textwrap.wrap(
            tied, max(_NARROWEST_KEY, width), break_on_hyphens=False, break_long_words=False
        )
        for place, line in enumerate(lines):
            mark = rf"\textsuperscript{{{letter}}} " if letter and not place else ""
            yield mark + _text(line.replace(_TIE, " "))


def _on_bold(rows: Sequence[Row], columns: list[Column]) -> Iterator[str]:
    if not (scores := {column.name for column in columns if column.better}):
        return
    yield "Bold: the best, and those next to it that could be first."
    models = [row for row in rows if not row.is_reference and not is_lowered(row)]
    if any(len(tested(models, n)) < sum(n in row.scores for row in models) for n in scores):
        yield "A score with no ±, or of one seed, cannot be tested: only the best one is bold."
    if flags := [f for f in LOWERING_FLAGS if any(f in r.flags for r in rows if is_lowered(r))]:
        yield f"A row flagged {' or '.join(flags)} is never bold."


def _text(text: str) -> str:
    escaped = _LIGATURE.sub(r"\g<0>{}", escaping.latex(unicodedata.normalize("NFC", text)))
    escaped = _OTHER_SCRIPT.sub(_with_stand_in, escaped.replace('"', _QUOTE))
    return escaped.translate(str.maketrans(_SIGNS))


def _with_stand_in(found: re.Match[str]) -> str:
    return rf"\tgbtext{{{found[0]}}}{{{''.join(map(_stand_in, found[0]))}}}"


def _stand_in(character: str) -> str:
    """A Latin letter without its accents, or else the code point."""
    base = unicodedata.normalize("NFD", character)[0]
    return base if base.isascii() and base.isalpha() else f"{{[}}U+{ord(character):04X}{{]}}"
