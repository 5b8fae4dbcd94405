import os
import subprocess
import sys
import tomllib

import pytest

from support import BLEU, write


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "flags", "expected"),
    [
        ("model", f"--models my-own --metrics {BLEU}", '"model":"my-own"'),
        ("torch-model", f"--models my-own --metrics {BLEU}", '"model":"my-own"'),
        ("dataset", f"--models ngram --datasets my-own --metrics {BLEU}", '"dataset":"my-own"'),
        ("metric", "--models ngram --metrics my-own", '"ranked_by":"my-own"'),
        ("task", "--models ngram --task my-own --metrics realism", '"task":"my-own"'),
    ],
)
def test_a_new_package_passes_its_tests_and_reaches_a_board(
    tgbench, tmp_path, kind, flags, expected
):
    assert tgbench("new-plugin", "my-own", "--kind", kind, "--to", "package").status == 0
    package = tmp_path / "package"
    # Declared as pip would, but for these processes only. The tutorial's check runs pip itself.
    project = tomllib.loads((package / "pyproject.toml").read_text())["project"]
    ((name, module),) = project["entry-points"]["tgbench"].items()
    write(package / "src/own-1.dist-info/METADATA", [f"Name: {project['name']}", "Version: 1"])
    write(package / "src/own-1.dist-info/entry_points.txt", ["[tgbench]", f"{name} = {module}"])

    def python(arguments):
        command = [sys.executable, "-m", *arguments.split()]
        environment = {
            **os.environ,
            "PYTHONPATH": os.pathsep.join([str(package / "src"), *sys.path]),
        }
        done = subprocess.run(command, cwd=package, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    assert "2 passed" in python("pytest")
    assert expected in python(f"textgen_bench run --preset quick --format json {flags}")


@pytest.mark.parametrize("name", ["../up", "My Model", "1st", "a" * 41, 'a"b', "end\n"])
def test_a_name_that_no_package_can_have_is_refused(tgbench, tmp_path, name):
    assert tgbench("new-plugin", name, "--kind", "model").refused("cannot name a package")
    assert not list(tmp_path.iterdir())


def test_nothing_is_overwritten_or_shadowed(tgbench, tmp_path):
    mine = write(tmp_path / "mine/README.md", ["Mine"])
    assert tgbench("new-plugin", "x", "--kind", "model", "--to", "mine").refused("already exists")
    assert mine.read_text() == "Mine\n"
    assert tgbench("new-plugin", "vae", "--kind", "model").refused("taken")
    assert tgbench("new-plugin", "kl", "--kind", "metric").refused("taken")
