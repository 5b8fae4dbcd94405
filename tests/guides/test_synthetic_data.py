"""The guide's own commands, from two labelled files to a choice, a kept file and a gate."""

import re
import shlex
from pathlib import Path

import pytest

from diagnosis.support_requests import requests, with_wrong_labels, write_table

GUIDE = (Path(__file__).parents[2] / "docs/synthetic-data.md").read_text("utf-8")
CARD = "4916 3385 0608 2832"


def blocks(language):
    return "".join(re.findall(rf"```{language}\n(.*?)```", GUIDE, re.DOTALL))


@pytest.mark.slow
def test_the_guide_leads_to_a_file_that_passes_its_gate(tgbench):
    real, second = requests(800, 0), with_wrong_labels(requests(400, 1), 8)[0]
    real[0] = (f"{real[0][0]} card {CARD}", real[0][1])
    second += [(f"{second[1][0]} {CARD.replace(' ', '-')}", second[1][1]), real[5], second[2]]
    write_table("real.csv", real)
    write_table("first.csv", [row for row in requests(800, 2) if row[1] < "c4"])
    write_table("second.csv", second)
    choose, look, keep, again, *gates = (shlex.split(s)[1:] for s in blocks("sh").splitlines())

    def usefulness(command):
        assert tgbench(*command).out.splitlines()[2].startswith("usefulness")
        return [each["scores"]["usefulness"] for each in tgbench(*command, "--json").json]

    worse, better = usefulness(choose)
    assert worse < 0.6 < 0.8 < better
    report = tgbench(*look).out
    listed = re.findall(r"line (\d+), .* of record (\d+)", report)
    assert listed[0] == ("402", "2") and ("403", "7") in listed and "[labels]" in report
    assert report.startswith(f"second.csv: {len(listed)} leaks (") and len(listed) < 6
    assert CARD in Path("report.html").read_text("utf-8")
    assert f"Dropped {len(dict(listed))} for a leak" in tgbench(*keep).out
    assert "4916" not in Path("kept.csv").read_text("utf-8")
    before, after = usefulness(again)
    assert after >= before
    exec(blocks("python"), names := {})
    assert 340 < len(names["chosen"]) < 355 and not names["chosen"].text.str.contains("4916").any()

    assert [tgbench(*gate).status for gate in gates] == [0, 0]
    for gate, bad in zip(gates, ("first.csv", "second.csv"), strict=True):
        failed = tgbench(*(word.replace("kept.csv", bad) for word in gate))
        assert failed.status == 1 and "4916" not in failed.out + failed.err
