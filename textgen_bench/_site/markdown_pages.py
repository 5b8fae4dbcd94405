"""The boards as Markdown, for reading on GitHub."""

from pathlib import Path

from textgen_bench._core.escaping import markdown
from textgen_bench._leaderboard.render import render
from textgen_bench._leaderboard.titles import conditions_of
from textgen_bench._site.layout import Board, by_task
from textgen_bench._site.words import RANGE, RANK, Term, condition_terms, sentence

README = "README.md"
MARK = "<!-- Written by tgbench publish, which replaces any edit. -->"

_INTRODUCTION = (
    "Each board compares models on one dataset and task, and ranks them by its first score. "
    f"Beside each rank stands its range. {RANGE.explanation} "
    "Scores compare only within a board. Open `index.html` in a copy of "
    "this folder to sort, filter, compare two rows and see each row's samples."
)


def markdown_pages(boards: list[Board], title: str) -> dict[Path, str]:
    pages = {}
    front, tables = [f"# {markdown(title)}", _INTRODUCTION], []
    for members in by_task(boards).values():
        task = members[0].task
        front += [f"**{task.title}.** {task.summary}", "\n".join(map(_lead, members))]
        for board in members:
            whole = [render(board.rows, "md", all_scores=True), *_plots(board, ""), _key(board)]
            pages[board.folder / README] = _page(whole)
            folder = board.folder.as_posix()
            tables += [render(board.rows, "md"), *_plots(board, f"{folder}/")]
            tables.append(f"[All scores, what they mean, and the records]({folder})")
    return pages | {Path(README): _page(front + tables)}


def _lead(board: Board) -> str:
    first, lead = board.rows[0], board.rankings[0].lead
    name = markdown(f"{first.dataset}, {conditions_of(first)}")
    return f"- [{name}]({board.folder.as_posix()})" + (f": {markdown(lead)}" if lead else "")


def _plots(board: Board, prefix: str) -> list[str]:
    return [f"![{markdown(plot.title)}]({prefix}{name})" for name, plot in board.plots.items()]


def _key(board: Board) -> str:
    first = board.rows[0]
    terms = [
        Term(first.dataset, sentence(first.about.dataset.summary)),
        *condition_terms(first),
        RANK,
        RANGE,
    ]
    terms += [tag for entry in board.entries for tag in entry.tags]
    terms += [column.term for ranking in board.rankings for column in ranking.columns]
    lines = (
        f"- **{markdown(term.label)}**: {markdown(term.explanation)}"
        for term in dict.fromkeys(terms)
        if term.explanation
    )
    return "## Key\n\n" + "\n".join(lines)


def _page(blocks: list[str]) -> str:
    return "\n\n".join([MARK, *blocks]) + "\n"
