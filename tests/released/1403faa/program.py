"""A user's program, from the manual. Run it in a copy of this folder: it stops at what changed."""

import csv
import json
import subprocess
import sys
from dataclasses import asdict
from pathlib import Path

import textgen_bench as tgb
from textgen_bench.testing import assert_conforms


def command(line, status=0):
    done = subprocess.run(
        [sys.executable, "-m", "textgen_bench", *line.split()], capture_output=True, text=True
    )
    assert done.returncode == status, (line, done.stdout, done.stderr)
    return done.stdout


sentence = tgb.tokenise("Ada didn't stay.")
assert sentence == ("ada", "did", "n't", "stay", ".") and tgb.as_written(sentence)[:3] == "Ada"
assert tgb.tokenise("L'été 海边", "words") == ("l'", "été", "海", "边")
assert len(tgb.read_lines("corpus.txt")) == 120

dataset, plugins = "scenes[size=200]", ["third_party.py"]
plain = tgb.load_corpus("scenes[size=2000]").test[:200]
chatty = [f"Here is a caption: {text}" if i % 3 == 0 else text for i, text in enumerate(plain)]
scored = tgb.score_texts(chatty, dataset=dataset)
assert set(asdict(scored)) >= {"file", "scores", "signatures", "flags", "count", "intervals"}
assert scored.scores["realism"] < scored.real["realism"] and "realism" in scored.headline
bleu = tgb.score_texts(["5 6 1 2"], references=["1 2 3 4"], metrics="bleu").scores["bleu-2"]
assert round(bleu, 4) == 0.4082

diagnosis = tgb.diagnose(chatty, dataset=dataset)
assert any("here is a caption" in each.summary for each in diagnosis.findings)
assert "here is a caption" in diagnosis.to_text().lower() and "<html" in diagnosis.to_html()
leak = tgb.diagnose("samples.txt", dataset="corpus.txt").leaks[0]
assert leak.sample and leak.record and leak.words

for name, texts in {"plain": plain, "chatty": chatty}.items():
    Path(f"{name}.txt").write_text("\n".join(texts), encoding="utf-8")
    rows = tgb.enter(f"{name}.txt", name=name, dataset=dataset, metrics="realism,bleu", out="mine")
assert {"plain (imported)", "chatty (imported)"} <= {row.model for row in rows}

grid = tgb.Grid(
    models="gru", datasets=dataset, metrics="realism,bleu,wordiness,ppl", seeds=2, plugins=plugins
)
result = tgb.run(grid, out="mine", jobs=1, progress=False)
assert not result.failures and {cell.status for cell in result.cells} == {"done"}
assert {cell.status for cell in tgb.run(grid, out="mine", dry_run=True).cells} == {"cached"}
row = next(row for row in result.rows if row.model == "gru")
assert (row.seeds, row.task, row.self_reported.count("ppl/valid")) == ([0, 1], "generation", 1)
assert len(row.per_seed["wordiness"]) == 2 and "bleu-4/train" in row.intervals

rows = tgb.leaderboard("mine")
assert next(row for row in rows if row.rank == 1).model == "plain (imported)"
assert [row.model for row in rows if row.is_reference] == ["real-text"]
assert len(tgb.to_frame(rows)[["model", "seed", "realism"]]) == 5
for format in ("table", "md", "csv", "json", "latex"):
    assert "gru" in tgb.render(rows, format)
assert "\\toprule" in tgb.render(rows, "latex", columns=["realism", "bleu-4/test"])
differences = {each.score: each for each in tgb.compare("plain (imported)", "gru", "mine")}
assert differences["realism"].difference > 0 and differences["realism"].winner == "first"

model = tgb.explore("gru/scenes", out="mine", plugins=plugins)
assert len(model.sample(3, seed=1, decoding=tgb.Decoding(top_k=5))) == 3
model = tgb.explore(next(row.model for row in tgb.leaderboard("runs") if row.model[:4] == "vae["))
assert len(model.interpolate(plain[0], plain[1], steps=3)) == 3

assert tgb.publish("mine", "site") == Path("site/index.html")
assert tgb.rescore("site", metrics="entropy", plugins=plugins, jobs=1) == []
verified = tgb.verify("site", plugins=plugins, jobs=1)
assert (verified.records, verified.problems) == (5, []) and "ppl/valid" in verified.self_reported
assert tgb.publish("runs", "open", allow_leaks=True).is_file()

for name in ("slots", "forecasts", "wordiness"):
    assert_conforms(name, plugins=plugins)
assert [each.problem for each in tgb.check("gru", plugins=plugins) if each.problem] == []
assert tgb.discover(plugins).metrics["wordiness"].better("wordiness") == "real"
assert tgb.data_files(["coco"])[0].url.startswith("https://")
try:
    tgb.score("missing.txt", references="corpus.txt")
except tgb.InputError as error:
    assert isinstance(error, tgb.TgbenchError)
else:
    raise AssertionError("a missing file was scored")

(entry,) = json.loads(command("score corpus.txt --references corpus.txt --metrics bleu --json"))
assert (entry["file"], entry["scores"]["bleu-2"], entry["count"]) == ("corpus.txt", 1, 120)
table = list(csv.DictReader(command("leaderboard mine --format csv").splitlines()))
assert {"rank", "model", "seeds", "bleu-4/train"} <= table[0].keys()
assert json.loads(command("list models lstm --json"))[0]["options"]["layers"]["cpu"] == 1
assert "ngram" in command("run --models ngram --temperatures 0.8,1 --top-k 40 --dry-run")
command("run --models nothing", status=2)
