import doctest
import inspect
import re
from contextlib import chdir
from pathlib import Path

import pytest

import textgen_bench as tgb
from textgen_bench import stats, text, toolkit
from textgen_bench.testing import assert_conforms
from textgen_bench.toolkit import vae

ROOT = Path(__file__).parents[1]
MAIN_FUNCTIONS = """
    run score score_texts Scorer enter diagnose load_corpus leaderboard compare render to_frame
    publish verify rescore explore audit_study check discover tokenise read_lines as_written"""


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.+)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize(
    "page",
    [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))],
    ids=lambda page: page.name,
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


@pytest.mark.slow
@pytest.mark.parametrize(
    "package", [tgb, text, stats, toolkit, vae], ids=lambda package: package.__name__
)
def test_the_examples_of_the_public_api_run(package, tmp_path):
    runner = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS)
    for name in package.__all__:
        if inspect.isfunction(thing := getattr(package, name)) or inspect.isclass(thing):
            (tmp_path / name).mkdir()
            with chdir(tmp_path / name):
                for example in doctest.DocTestFinder().find(thing, name):
                    runner.run(example)
    assert runner.failures == 0
    assert runner.tries or package is not tgb


@pytest.mark.slow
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


@pytest.mark.parametrize(("page", "name"), [("plugins", "unigram"), ("tasks", "rewriting")])
def test_the_manuals_plugins_keep_the_contract(tmp_path, page, name):
    manual = (ROOT / f"docs/{page}.md").read_text("utf-8")
    (tmp_path / "plugin.py").write_text(re.findall(r"```python\n(.*?)```", manual, re.DOTALL)[0])
    assert_conforms(name, plugins=[tmp_path / "plugin.py"])
