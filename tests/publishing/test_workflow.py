"""The steps of the workflow that verifies submissions and builds the site."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import textgen_bench as tgb
from publishing.sites import change
from support import SENTENCES, write
from textgen_bench._publishing.verify.sources import refuse_text_options
from textgen_bench._store.records import read_record

ROOT = Path(__file__).parents[2]
WORKFLOW = ROOT / ".github" / "workflows" / "leaderboards.yml"
HOW = {"name": "mine", "dataset": "scenes[size=100]", "protocol": "texygen"}


@pytest.fixture
def steps():
    jobs = pytest.importorskip("yaml").safe_load(WORKFLOW.read_text("utf-8"))["jobs"]
    return {
        step.get("name") or step.get("with", {}).get("path"): step
        for step in jobs["verify"]["steps"]
    }


def test_it_installs_every_extra_that_a_metric_or_a_dataset_needs(steps):
    registry = tgb.discover()
    specs = [*registry.metrics.values(), *registry.datasets.values(), *registry.tasks.values()]
    needed = {extra for spec in specs for extra in spec.requires.values()}
    installed = re.search(r"tool\[(.*)\]", steps["Install tgbench"]["run"])[1].split(",")
    assert "embeddings" in needed and needed <= set(installed)


def test_the_judge_comes_from_the_base_and_the_manual_protects_the_workflow(steps):
    assert "pull_request.base.sha" in steps["tool"]["with"]["ref"]
    assert "/.github/ @" in (ROOT / "docs" / "publishing.md").read_text("utf-8")


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
@pytest.mark.parametrize("settings", [None, '{"title": "Our boards"}'])
def test_the_site_that_it_builds_links_to_its_repository(steps, tgbench, settings):
    tgb.enter(write(Path("mine.txt"), SENTENCES), metrics="distinct", **HOW)
    tgb.publish("runs", "submitted/leaderboards")
    if settings:
        write(Path("submitted/leaderboards/site.json"), [settings])
    step, address = steps["Build the site"], "https://example.org/lab/boards"
    assert "github.repository" in step["env"]["REPOSITORY"]
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | {"REPOSITORY": address, "PATH": path}
    subprocess.run(["bash", "-e", "-c", step["run"]], env=environment, check=True)
    front = Path("site/index.html").read_text("utf-8")
    assert f'href="{address}' in front and ("Our boards" in front) == bool(settings)


def test_a_judge_that_the_manual_recommends_may_be_named_by_a_submission():
    manual = "".join(path.read_text("utf-8") for path in (ROOT / "docs").rglob("*.md"))
    named = re.findall(r"--set ([\w-]+)\.(model|encoder)=([\w.-]+/[\w.-]+)", manual)
    metrics = tgb.discover().metrics
    judges = [(metrics[name], {option: judge}) for name, option, judge in named if name in metrics]
    assert judges
    for metric, options in judges:
        refuse_text_options(metric, options)


def test_a_metric_that_is_not_installed_is_named_as_unchecked(tgbench):
    tgb.enter(write(Path("mine.txt"), SENTENCES), metrics="distinct", **HOW)
    (row,) = Path("runs/results").glob("*/*/mine*")
    old = read_record(row)
    change(
        row,
        metrics=old.metrics | {"charm": "1"},
        scores=old.scores | {"charm": 0.5},
        signatures=old.signatures | {"charm": "charm:1"},
        better=old.better | {"charm": "higher"},
    )
    tgb.publish("runs", "site")
    result = tgbench("verify", "site", "--jobs", 1)
    assert result.status == 0 and "charm" in result.out + result.err
    assert tgb.verify("site", jobs=1).not_installed == ["charm"]
