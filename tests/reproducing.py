"""Paste the command on a row's page into a shell, and compare the row that it makes."""

import html
import os
import re
import shutil
import subprocess
from pathlib import Path

import textgen_bench as tgb
from support import skip_without
from textgen_bench._store.records import read_record, record_folders

HOSTILE = '-it\'s "$(touch owned)" `touch owned`; a,b [x=1] (y) \\ !! <b>&amp; 模型'


def arguments_of(command):
    """What a shell hands to tgbench."""
    if not shutil.which("bash"):
        skip_without("bash", "install it")
    script = f"tgbench() {{ printf '%s\\0' \"$@\"; }}\n{command}"
    done = subprocess.run(["bash"], input=script.encode(), capture_output=True, check=True)
    return list(map(os.fsdecode, done.stdout.split(b"\0")[:-1]))


def shown_command(page, name="command"):
    return html.unescape(re.search(f'id="{name}"[^>]*>([^<]*)<', page.read_text("utf-8"))[1])


def results_in(folder):
    records = map(read_record, record_folders(folder))
    return [each.model_dump(exclude={"created": True, "training": {"seconds"}}) for each in records]


def assert_reproduces(tgbench, model, task="generation"):
    """For the one row in `runs` whose name starts with `model`."""
    site = tgb.publish("runs", "site").parent
    (row,) = {
        (path if record.seed is None else path.parent).relative_to(site)
        for path in record_folders(site)
        if (record := read_record(path)).model.startswith(model) and record.task == task
    }
    command = shown_command(site / row / "index.html")
    result = tgbench(*arguments_of(command), "--out", "again")
    assert result.status == 0, result.err
    assert results_in("again/results" / row) == results_in("runs/results" / row) != []
    assert not Path("owned").exists()
