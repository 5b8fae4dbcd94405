import doctest
import inspect
import re
from contextlib import chdir
from pathlib import Path

import pytest

import textgen_bench as tgb
from textgen_bench import toolkit

ROOT = Path(__file__).parents[1]
MAIN_FUNCTIONS = """
    run score score_texts enter diagnose load_corpus leaderboard compare render to_frame
    publish verify rescore explore audit check discover tokenise read_lines as_written"""


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.+)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name
)
def test_links_within_the_project_lead_somewhere(page):
    prose = re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def has_example(thing):
    return ">>>" in (inspect.getdoc(thing) or "")


@pytest.mark.parametrize("name", MAIN_FUNCTIONS.split())
def test_each_main_function_has_an_example(name):
    assert has_example(getattr(tgb, name))


@pytest.mark.parametrize("package", [tgb, toolkit], ids=lambda package: package.__name__)
def test_the_examples_of_the_public_api_run(package, tmp_path):
    runner = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS)
    for name in package.__all__:
        if inspect.isfunction(thing := getattr(package, name)) or inspect.isclass(thing):
            (tmp_path / name).mkdir()
            with chdir(tmp_path / name):
                for example in doctest.DocTestFinder().find(thing, name):
                    runner.run(example)
    assert (runner.failures, runner.tries > 0) == (0, True)


def test_the_guide_goes_from_strings_to_a_diagnosis_and_a_latex_table(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text("utf-8"), re.DOTALL
    )
    exec("".join(blocks), {})
    printed = capsys.readouterr().out
    assert "here is a caption" in printed.lower()
    assert "\\toprule" in printed
