"""Tasks as plugins: a stranger's, `labelled` and `continuation`."""

import csv
import io
import random
from collections import Counter
from pathlib import Path

import pytest

import textgen_bench as tgb
from support import scenes, scorer_of, write
from textgen_bench._leaderboard.boards import read_records
from textgen_bench.testing import assert_conforms

SCENES = "scenes[size=200]"
ECHOING = """
import textgen_bench as tgb


class Echoing(tgb.Task):
    def conditions(self):
        return self.corpus.test.sentences

    def draw(self, model, conditions, seed, decoding):
        return model.respond(conditions, None)

    def evaluation(self, outputs):
        return tgb.Evaluation(samples=outputs)


class Faithful(tgb.Metric):
    def measure(self, evaluation):
        pairs = zip(evaluation.samples, evaluation.conditions)
        same = [sample == tgb.tokenise(condition) for sample, condition in pairs]
        return tgb.Measurement({"faithful": sum(same) / len(same)})


@tgb.hookimpl
def tgbench_tasks():
    how = {"needs": [tgb.Responder], "condition": "source", "borrows": "conditional"}
    return [tgb.TaskSpec(name="echoing", title="Saying it again", load=Echoing, **how)]


@tgb.hookimpl
def tgbench_metrics():
    roles = {"rank": "faithful"}
    return [tgb.MetricSpec(name="faithful", task="echoing", load=Faithful, roles=roles)]
"""


def test_a_task_in_one_file_is_checked_run_entered_published_and_verified(tgbench):
    plugin, data = write(Path("echoing.py"), [ECHOING]), "scenes-pairs[size=200]"
    for name in ("echoing", "faithful"):
        assert_conforms(name, plugins=[plugin])
    common = ["--plugin", plugin, "--task", "echoing", "--format", "json"]
    (echo,) = tgbench("run", "--models", "echo", "--datasets", data, *common).json
    targets = [pair.target for pair in tgb.load_corpus(data).test]
    file = write(Path("mine.txt"), [*targets[:20], *["no"] * 5])
    rows = tgbench("enter", file, "--name", "mine", "--dataset", data, *common).json
    assert [(row["model"], row["scores"]) for row in rows] == [
        ("echo", {"faithful": 1}),
        ("mine (imported)", {"faithful": 0.8}),
    ]
    assert "faithful" in rows[1]["intervals"] and echo["task"] == "echoing"
    assert "Saying it again" in tgb.publish("runs", "site").read_text("utf-8")
    assert tgb.verify("site", plugins=[plugin], jobs=1).problems == []
    assert "the task echoing is not installed" in tgb.verify("site", jobs=1).problems[0]


@pytest.mark.parametrize(
    ("right", "wrong", "problem"),
    [
        ("return self.corpus.test.sentences", "return ['a b']", "tuples of tokens"),
        ("samples=outputs", "samples=outputs[1:]", "the outputs as its samples"),
        (
            "return self.corpus.test.sentences",
            "import random; return random.sample(self.corpus.test.sentences, 9)",
            "tgb.fixed_order",
        ),
        ('task="echoing", ', "", "Add a MetricSpec"),
    ],
)
def test_check_names_what_is_wrong_with_a_task(tmp_path, right, wrong, problem):
    plugin = write(tmp_path / "echoing.py", [ECHOING.replace(right, wrong)])
    assert problem in " ".join(str(c.problem) for c in tgb.check("echoing", plugins=[plugin]))


def test_an_edited_task_draws_again_from_the_same_weights(tgbench):
    run = "run --plugin echoing.py --task echoing --models echo --format json --datasets".split()
    scores = []
    for source in (ECHOING, ECHOING.replace("respond(conditions", "respond(conditions[::-1]")):
        write(Path("echoing.py"), [source])
        scores += [tgbench(*run, "scenes-pairs[size=200]").json[0]["scores"]["faithful"]]
    assert scores[0] == 1 > scores[1]
    assert len(list(Path("runs").rglob("fit.json"))) == 1


def requests(seed, count):
    rng = random.Random(seed)
    topics = {
        "billing": "invoice refund charge receipt",
        "shipping": "parcel courier delivery tracking",
        "login": "password account lockout username",
    }
    labels = rng.choices(list(topics), [6, 3, 1], k=count)
    openings = ["please check my", "what about the", "i need help with a", "where is that"]
    return [
        (f"{rng.choice(openings)} {' and '.join(rng.sample(topics[label].split(), 2))}", label)
        for label in labels
    ]


def write_labelled(name, rows):
    return write(Path(name), ["text,intent", *map(",".join, rows)])


def test_a_model_is_asked_for_each_class_in_its_real_share_and_samples_a_labelled_csv(tgbench):
    real = write_labelled("real.csv", requests(0, 400))
    common = ["--labels", "intent", "--format", "json"]
    rows = tgbench("run", "--models", "ngram", "--datasets", real, *common).json
    assert [(row["task"], row["model"], row["ranked_by"]) for row in rows] == [
        ("labelled", "real-text", "usefulness"),
        ("labelled", "ngram", "usefulness"),
    ]
    drawn = list(csv.DictReader(io.StringIO(tgbench("sample", "ngram", "-n", 100).out)))
    shares = Counter(label for _, label in requests(0, 400))
    assert Counter(row["label"] for row in drawn) == pytest.approx(
        {label: count / 4 for label, count in shares.items()}, abs=3
    )
    says_parcel = Counter(row["label"] for row in drawn if "parcel" in row["text"])
    assert says_parcel["shipping"] > 0.7 * says_parcel.total()

    mine = write_labelled("mine.csv", requests(1, 360))
    assert tgbench("enter", mine, "--name", "mine", "--dataset", real, *common).status == 0
    assert tgbench("verify", "runs", "--dataset", real, "--labels", "intent").status == 0


def test_labels_reach_the_score_from_a_column_from_pairs_and_from_a_list(tgbench):
    real, mine = requests(0, 300), requests(1, 200)
    files = write_labelled("mine.csv", mine), write_labelled("real.csv", real)
    (expected,) = tgb.score(files[0], dataset=files[1], labels="intent", metrics="usefulness")
    texts, labels = zip(*mine, strict=True)
    scorer = tgb.Scorer(references=real, metrics="usefulness")
    assert scorer(mine).scores == scorer(texts, labels=labels).scores == expected.scores
    with pytest.raises(tgb.InputError, match="has no labels"):
        scorer(texts)
    with pytest.raises(tgb.InputError, match="the real text has none"):
        tgb.score_texts(mine, references=texts)


@pytest.mark.parametrize("count", [1, 3, 10, 1000])
def test_no_class_is_left_out_while_there_is_room_for_it(count):
    asked = Counter(tgb.in_real_shares(["a"] * 998 + ["b", "c"], count))
    assert (asked.total(), len(asked)) == (count, min(3, count))


def test_continuation_runs_only_when_asked_for_and_its_prompts_can_be_answered_elsewhere(tgbench):
    run = ["run", "--models", "ngram", "--datasets", SCENES, "--format", "json"]
    assert {row["task"] for row in tgbench(*run, "--metrics", "distinct").json} == {"generation"}
    rows = tgbench(*run, "--task", "continuation").json
    assert {row["task"] for row in rows} == {"continuation"}
    assert {"realism", "coherence"} <= rows[1]["scores"].keys()

    prompts = tgbench("data", "export", SCENES, "--task", "continuation").out.splitlines()
    test = tgb.load_corpus(SCENES).test
    assert all(any(text.startswith(f"{prompt} ") for text in test) for prompt in prompts)
    answers = [f"sleeps in the garden {i} times ." for i in range(len(prompts))]
    echoed = [f"{prompt} {answer}" for prompt, answer in zip(prompts, answers, strict=True)]
    for name, lines in {"bare": answers, "echoed": echoed}.items():
        file = write(Path(f"{name}.txt"), lines)
        tgb.enter(file, name=name, dataset=SCENES, task="continuation")
    bare, echo = (r for r in read_records(Path("runs")).values() if r.origin)
    assert bare.scores == echo.scores
    tgb.publish("runs", "site")
    assert tgb.verify("site", jobs=1).problems == []
    assert not list(Path("site").glob("*/continuation*/real-text/*.gz"))


def test_a_prompt_and_its_true_continuation_make_up_a_test_text():
    scorer = scorer_of(scenes(), "continuation")
    found = scorer.task.evaluation([])
    whole = [prompt + rest for prompt, rest in zip(scorer.conditions, found.real, strict=True)]
    assert sorted(whole) == sorted(scenes().test.sentences)


def test_text_without_spaces_is_cut_by_the_character():
    texts = [tgb.tokenise(text, "words") for text in ["山上有一棵很老的树", "河边有三只很小的鸭"]]
    split = tgb.Split(texts)
    corpus = tgb.Corpus(train=split, valid=split, test=split, tokeniser="words")
    prompts = map(tgb.as_written, scorer_of(corpus, "continuation").conditions)
    assert sorted(prompts) == ["山上有", "河边有"]


def test_files_with_and_without_the_echo_score_alike():
    texts = [text.split(" ", 3) for text in tgb.load_corpus("scenes[size=2000]").test]
    prompts, rests = [" ".join(words[:3]) for words in texts], [words[3] for words in texts]
    samples = [" ".join(rest.split()[::-1]) for rest in rests]

    def scored(echo):
        sides = (
            [f"{prompt} " * echo + text for prompt, text in zip(prompts, side, strict=True)]
            for side in (samples, rests)
        )
        return tgb.score_texts(next(sides), references=next(sides), prompts=prompts)

    assert scored(True) == scored(False)
    with pytest.raises(tgb.InputError, match="249 samples and there are 250 prompts"):
        tgb.score_texts(samples[1:], references=rests, prompts=prompts)
