import math
import random
import re

import numpy as np
import pytest
import torch

from support import build, downloads, sentences
from textgen_bench import Evaluation, InputError, score_texts
from tgbench_metrics.judges.quality import quality
from tgbench_metrics.pretrained.language_model import LanguageModel, Predicted

transformers = pytest.importorskip("transformers", reason="needs the huggingface extra")

GOOD = [
    "The train was late again, so we walked home along the river.",
    "She opened the letter and read it twice before saying a word.",
    "Most of the town's shops close early on Sunday afternoons.",
    "I did not expect to enjoy the book as much as I did.",
]
LETTERS = "abcdefgh"
WIDTH = 8


def measured(metric, texts, **options):
    return build("metrics", metric, **options).measure(Evaluation(samples=sentences(*texts)))


@pytest.fixture(scope="module")
def tiny_model(tmp_path_factory):
    """A GPT-2 with random weights, a token for each letter, and room for eight tokens."""
    folder = tmp_path_factory.mktemp("gpt2")
    vocabulary = {token: i for i, token in enumerate(["<|endoftext|>", "Ġ", *LETTERS])}
    transformers.GPT2Tokenizer(vocab=vocabulary, merges=[]).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"n_embd": 8, "n_layer": 1, "n_head": 1, "n_positions": WIDTH, "initializer_range": 1.0}
    config = transformers.GPT2Config(vocab_size=10, bos_token_id=0, eos_token_id=0, **sizes)
    model = transformers.GPT2LMHeadModel(config).eval()
    model.save_pretrained(folder)
    return str(folder), model


@torch.no_grad()
def loss_of_last(model, tokens):
    return -model(torch.tensor([tokens[:-1]])).logits[0, -1].log_softmax(0)[tokens[-1]].item()


@pytest.mark.skipif(torch.cuda.is_available(), reason="this machine has a GPU")
def test_the_device_of_score_reaches_the_judge(tiny_model):
    how = {"metrics": "quality", "options": {"quality": {"model": tiny_model[0]}}}
    with pytest.raises(InputError, match="no GPU"):
        score_texts(["a b c"], references=["a b"], device="cuda", **how)


def test_quality_is_the_share_of_a_guess_that_is_saved():
    text = Predicted([0, 1, 2, 3], np.array([8.0, 4, 2, 2]), ["a", " b", " c", " d"])
    assert quality(text, 10) == pytest.approx(0.6)
    assert quality(text, 3) == 0


@pytest.mark.parametrize(
    ("text", "repeats"),
    [
        ("a b c d x a b c d", 1),
        ("a b c d a b c d", 4),
        ("A b c 1 a b c 2", 4),
        ("a a a a a a", 5),
        ("a b c x a b c", 0),
        ("name here x name here", 0),
        ("ha" * 10, 18),
    ],
)
def test_a_repeat_saves_nothing(text, repeats):
    """Here each letter is a token, and all are predicted perfectly."""
    pieces = re.findall(r" ?\S", text)
    value = quality(Predicted([], np.zeros(len(pieces)), pieces), 10)
    assert value == pytest.approx(1 - repeats / len(pieces))


def test_a_long_text_is_read_whole_with_half_a_window_of_context(tiny_model):
    folder, model = tiny_model
    text = "".join(random.Random(0).choices(LETTERS, k=30))
    (read,) = LanguageModel(folder).read([text])
    tokens = [0, *read.tokens]
    starts = [0 if place < WIDTH else (place // 4 - 1) * 4 for place in range(1, 31)]
    expected = [loss_of_last(model, tokens[start : i + 2]) for i, start in enumerate(starts)]
    assert read.losses == pytest.approx(expected, abs=1e-4)


def test_each_token_knows_its_part_of_the_text(tiny_model):
    assert LanguageModel(tiny_model[0]).read(["ab c"])[0].pieces == ["a", "b", " ", "c"]


def test_gen_ppl_is_the_librarys_own_loss_over_all_tokens(tiny_model):
    folder, model = tiny_model
    ids = [torch.tensor([tokens]) for tokens in ([0, 2, 2, 3, 3], [0, 4])]
    total = sum(model(x, labels=x).loss.item() * (x.numel() - 1) for x in ids)
    measurement = measured("gen-ppl", ["aabb", "c", ""], model=folder)
    assert measurement.scores == pytest.approx(
        {"gen-ppl": math.exp(total / 5), "entropy/sample": math.log(2) / 3}, rel=1e-4
    )


def test_a_text_is_read_once_for_both_metrics_and_no_more_than_the_cap(tiny_model, monkeypatch):
    seen, read = [], LanguageModel._read_batch
    monkeypatch.setattr(LanguageModel, "_read_batch", lambda m, t: seen.extend(t) or read(m, t))
    texts = [f"h {a} {b}" for a in LETTERS for b in LETTERS]
    for metric in ("quality", "gen-ppl"):
        assert measured(metric, texts, model=tiny_model[0], sentences=10).details["read"] == 10
    assert len(seen) == 10


def test_a_model_that_sees_ahead_or_is_missing_is_refused(tmp_path):
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    torch.manual_seed(0)
    config = transformers.BertConfig(vocab_size=10, initializer_range=1.0, **sizes)
    transformers.BertForMaskedLM(config).save_pretrained(tmp_path / "bert")
    with pytest.raises(InputError, match="left to right"):
        measured("quality", GOOD, model=str(tmp_path / "bert"))
    with pytest.raises(InputError, match=r"Cannot load .*Set the option `model`"):
        measured("quality", GOOD, model=str(tmp_path))


@downloads
def test_loops_single_words_and_empty_lines_score_below_shuffled_words():
    def score(texts):
        return measured("quality", texts).scores["quality"]

    rng = random.Random(0)
    shuffled = score([" ".join(rng.sample(text.split(), len(text.split()))) for text in GOOD])
    assert score(GOOD) > 0.55 > 0.4 > shuffled
    assert score([" ".join([GOOD[0]] * 4), "very " * 20, "ha" * 30]) < shuffled
    assert score(["The", "Yes.", "Thank you!", "1 2 3 4 5 6 7 8", ". . . .", ""]) == 0
    assert score([*GOOD, *[""] * 4]) == pytest.approx(score(GOOD) / 2)
    assert score([GOOD[0]] * 50) == pytest.approx(score(GOOD[:1]))


@downloads
def test_text_in_another_language_than_the_models_draws_a_note():
    assert not measured("quality", GOOD).notes
    for text in ("我们明天去海边看日出。", "Zwei Männer schieben einen Wagen über die Brücke."):
        assert "another language" in measured("quality", [text]).notes[0]


@downloads
def test_the_command_needs_no_real_text(tgbench, tmp_path):
    (tmp_path / "samples.txt").write_text("\n".join(GOOD))
    (entry,) = tgbench("score", "samples.txt", "--metrics", "quality,gen-ppl", "--json").json
    assert entry["scores"].keys() == {"quality", "gen-ppl", "entropy/sample"}
    for name, (low, high) in entry["intervals"].items():
        assert low < entry["scores"][name] < high
    assert "distilgpt2" in entry["signatures"]["gen-ppl"]
