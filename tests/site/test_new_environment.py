"""A visitor installs as the published site says, and pastes a row's command."""

import os
import shutil
import subprocess
from importlib.metadata import version
from pathlib import Path

import pytest

import textgen_bench as tgb
from reproducing import shown_command
from support import downloads, write
from textgen_bench._site.command import install_command
from textgen_bench._store.records import read_record, record_folders

ROOT = Path(__file__).parents[2]
SITE = ROOT / "leaderboards"


def row_of_each_task():
    """Of the rows that need the most extras, the quickest to train."""
    rows = {
        path.parent: record
        for path in record_folders(SITE)
        if (record := read_record(path)).training and not record.model.startswith("hf")
    }
    order = sorted(rows, key=lambda r: (len(install_command([rows[r]])), -rows[r].training.seconds))
    return {rows[row].task: (row, rows[row]) for row in order}


@downloads
@pytest.mark.slow
def test_a_command_of_each_task_runs_after_the_sites_install_step(real_data, tmp_path):
    for folder in ("textgen_bench", "plugins"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    for file in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / file, tmp_path)
    rows = row_of_each_task()
    assert rows.keys() == tgb.discover().tasks.keys()
    commands = [
        f"{shown_command(row / 'index.html')} --preset quick --seeds 1 --jobs 1 --out runs/{task}"
        for task, (row, _) in rows.items()
    ]
    script = "\n".join([shown_command(SITE / "index.html", "install"), *commands])
    # This environment's release of torch, which may be had without its CUDA libraries.
    constraints = write(tmp_path / "torch.txt", [f"torch=={version('torch').partition('+')[0]}"])
    settings = {"PIP_CONSTRAINT": str(constraints), "PIP_COMPILE": "0", "PYTHONPATH": ""}
    subprocess.run(
        ["bash", "-e", "-c", script], cwd=tmp_path, env=os.environ | settings, check=True
    )
    assert (tmp_path / ".venv" / "bin" / "tgbench").is_file()
    for task, (_, published) in rows.items():
        (row,) = (
            r for r in tgb.leaderboard(tmp_path / "runs" / task) if r.model == published.model
        )
        assert set(published.headline) <= row.scores.keys()
