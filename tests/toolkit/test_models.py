import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from torch import nn

from support import BLEU, MemoryTraining, StoppedError, scenes, sentences
from textgen_bench import Decoding, Options, Split, TgbenchError, toolkit
from textgen_bench.toolkit import vae

PAGE = (Path(__file__).parents[2] / "docs/toolkit.md").read_text("utf-8")
TEXTS = ["a b", "a b", "a c", "b", "b a c"]
THOROUGH = toolkit.TrainingOptions(learning_rate=0.03, max_epochs=20)


class Recurrent(nn.Module):
    def __init__(self, words, kind, keeps_state):
        super().__init__()
        self.embedding, self.layer = nn.Embedding(words, 8), kind(8, 8)
        self.output, self.keeps_state = nn.Linear(8, words), keeps_state

    def forward(self, ids, state):
        outputs, state = self.layer(self.embedding(ids), state)
        return self.output(outputs), state if self.keeps_state else None


def language_model(options=THOROUGH, kind=nn.GRU, keeps_state=True):
    class Mine(toolkit.LanguageModel):
        def build_network(self):
            return Recurrent(len(self.vocabulary), kind, keeps_state)

    return Mine(options)


def tiny_corpus():
    split = Split(sentences(*TEXTS * 20))
    return replace(scenes(), train=split, valid=split)


@pytest.mark.parametrize(("kind", "state"), [(nn.GRU, True), (nn.LSTM, True), (nn.GRU, False)])
def test_samples_follow_the_likelihood_whatever_the_state(kind, state):
    model = language_model(kind=kind, keeps_state=state)
    model.fit(tiny_corpus(), MemoryTraining())
    chances = np.exp(-model.negative_log_likelihood(Split(sentences(*TEXTS[1:]))))
    np.testing.assert_allclose(chances, [0.4, 0.2, 0.2, 0.2], atol=0.06)
    samples = model.sample(4000, 0, Decoding())
    assert len(samples) == 4000
    np.testing.assert_allclose([samples.count(t) / 4000 for t in TEXTS[1:]], chances, atol=0.025)
    for narrow in ({"greedy": True}, {"top_k": 1}, {"top_p": 0.01}, {"temperature": 0.01}):
        assert set(model.sample(20, 0, Decoding(**narrow))) == {"a b"}


@pytest.mark.parametrize("averaging", [0, 0.9])
def test_a_killed_run_resumes_to_the_same_weights_and_they_reload(tmp_path, averaging):
    options = toolkit.TrainingOptions(max_epochs=3, averaging=averaging)
    training = MemoryTraining(stop_after=1)
    unbroken, resumed, loaded = (language_model(options) for _ in range(3))
    unbroken.fit(tiny_corpus(), MemoryTraining())
    with pytest.raises(StoppedError):
        language_model(options).fit(tiny_corpus(), training)
    resumed.fit(tiny_corpus(), training)
    assert training.saved == 3
    resumed.save(tmp_path)
    loaded.load(tmp_path)
    assert loaded.weights() == unbroken.weights()


@pytest.mark.parametrize("state", [True, False])
def test_a_continuation_follows_the_likelihood_of_its_own_prompt(state):
    model = language_model(keeps_state=state)
    model.fit(tiny_corpus(), MemoryTraining())
    texts = model.continue_prompts(sentences("a", "b a", "b") * 1000, 0, Decoding())
    shares = [texts[start::3].count(rest) / 1000 for start, rest in enumerate(["b", "c", ""])]
    np.testing.assert_allclose(shares, [2 / 3, 1, 1 / 2], atol=0.1)


def test_a_plain_network_learns_classes_and_keeps_them(tmp_path):
    split = replace(tiny_corpus().train, labels=["ab", "ab", "rest", "rest", "rest"] * 20)
    model, loaded = (
        language_model(THOROUGH.model_copy(update={"halve_after": 20})) for _ in range(2)
    )
    model.fit(replace(scenes(), train=split, valid=split), MemoryTraining())
    model.save(tmp_path)
    loaded.load(tmp_path)
    texts = loaded.sample_labelled(["ab", "rest"] * 200, 0, Decoding())
    assert texts[::2].count("a b") > 180 and texts[1::2].count("a b") < 20
    assert loaded.network.class_shift.vectors.any()


def test_an_authors_first_mistakes_are_named(monkeypatch):
    with pytest.raises(TgbenchError, match=r"options=toolkit\.TrainingOptions"):
        language_model(Options()).fit(tiny_corpus(), MemoryTraining())
    model = language_model()
    monkeypatch.setattr(Recurrent, "forward", lambda self, ids, _: torch.zeros(*ids.shape, 5))
    with pytest.raises(TgbenchError, match=r"must return \(logits, state\)"):
        model.fit(tiny_corpus(), MemoryTraining())
    model.loss = lambda batch: torch.zeros(())
    with pytest.raises(TgbenchError, match="one value for each sentence"):
        model.fit(tiny_corpus(), MemoryTraining())


@pytest.mark.slow
def test_the_model_in_the_docs_is_short_and_gets_a_row(tgbench, corpus_file, tmp_path):
    source = PAGE.split("```python\n")[1].partition("```")[0]
    assert len([line for line in source.splitlines() if line]) <= 25
    (tmp_path / "gru.py").write_text(source)
    flags = f"--plugin gru.py --models gru --metrics {BLEU},ppl --format json".split()
    _, row = tgbench("run", *flags, "--datasets", corpus_file).json
    assert row["model"] == "gru"


def test_the_docs_list_every_name():
    names = [*toolkit.__all__, *vae.__all__]
    assert [name for name in names if not re.search(rf"^\| .*`{name}\b", PAGE, re.M)] == []


def test_options_and_the_vocabulary_need_no_torch():
    names = (
        "from textgen_bench.toolkit import DecoderOptions, Subwords, truncated, vae; vae.VaeOptions"
    )
    subprocess.run(
        [sys.executable, "-c", f"{names}; import sys; assert 'torch' not in sys.modules"],
        check=True,
    )
