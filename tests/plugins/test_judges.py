"""A judge loads whole or not at all, and other weights never share its signature."""

import json
import shutil
from importlib.util import find_spec

import pytest

import textgen_bench as tgb
from support import SENTENCES, downloads, skip_without
from tgbench_metrics.pretrained.options import PINNED

JUDGES = {"gen-ppl": "model", "vendi": "encoder"}


def save(folder, metric, seed=0, dtype="float32"):
    """An untrained judge of a few hundred weights."""
    if not find_spec("sentence_transformers"):
        skip_without("sentence_transformers", "install the extra `embeddings`")
    import tokenizers
    import torch
    import transformers

    words = dict.fromkeys(["<end>", "<unk>", *" ".join(SENTENCES).split()])
    ids = {word: id for id, word in enumerate(words)}
    splitter = tokenizers.Tokenizer(tokenizers.models.WordLevel(ids, "<unk>"))
    splitter.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
    transformers.PreTrainedTokenizerFast(
        tokenizer_object=splitter, eos_token="<end>", pad_token="<end>", unk_token="<unk>"
    ).save_pretrained(folder)
    size = {"vocab_size": len(ids), "hidden_size": 8, "num_hidden_layers": 1}
    transformers.set_seed(seed)
    if metric == "gen-ppl":
        config = transformers.GPT2Config(n_head=2, tie_word_embeddings=False, **size)
        network = transformers.GPT2LMHeadModel(config)
    else:
        config = transformers.BertConfig(num_attention_heads=2, intermediate_size=8, **size)
        network = transformers.BertModel(config, add_pooling_layer=False)
    network.to(getattr(torch, dtype)).save_pretrained(folder)
    return network


def scored(metric, folder):
    options = {metric: {JUDGES[metric]: str(folder)}}
    result = tgb.score_texts(SENTENCES, metrics=metric, options=options)
    return result.scores[metric], result.signatures[metric]


def configured(folder, **changes):
    path = folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.mark.parametrize("metric", JUDGES)
def test_other_weights_in_one_folder_have_another_score_and_signature(metric, tmp_path):
    save(tmp_path, metric)
    first = scored(metric, tmp_path)
    save(tmp_path, metric)
    assert scored(metric, tmp_path) == first
    save(tmp_path, metric, seed=1)
    assert not set(scored(metric, tmp_path)) & set(first)


@pytest.mark.parametrize("metric", JUDGES)
def test_a_judge_that_lacks_weights_is_refused(metric, tmp_path):
    save(tmp_path, metric)
    configured(tmp_path, **{"n_layer" if metric == "gen-ppl" else "num_hidden_layers": 2})
    with pytest.raises(tgb.InputError, match="has no weights for"):
        scored(metric, tmp_path)


def test_a_checkpoint_with_no_head_is_refused(tmp_path):
    save(tmp_path, "gen-ppl").transformer.save_pretrained(tmp_path)
    with pytest.raises(tgb.InputError, match="has no weights for lm_head"):
        scored("gen-ppl", tmp_path)


@pytest.mark.parametrize("metric", JUDGES)
def test_code_that_comes_with_a_judge_is_neither_run_nor_asked_about(metric, tmp_path, monkeypatch):
    save(tmp_path, metric)
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    configured(tmp_path, model_type="own", auto_map={"AutoConfig": "own.Config"})
    monkeypatch.setattr("builtins.input", lambda *_: pytest.fail("It asked."))
    with pytest.raises(tgb.InputError, match="custom code"):
        scored(metric, tmp_path)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("metric", JUDGES)
def test_a_judge_computes_in_float32(metric, tmp_path):
    network = save(tmp_path / "short", metric, dtype="bfloat16")
    network.float().save_pretrained(shutil.copytree(tmp_path / "short", tmp_path / "long"))
    assert scored(metric, tmp_path / "short")[0] == scored(metric, tmp_path / "long")[0]


@downloads
@pytest.mark.slow
@pytest.mark.parametrize("metric", JUDGES)
def test_a_default_judge_is_pinned(metric):
    signature = tgb.score_texts(SENTENCES[:20], metrics=metric).signatures[metric]
    fields = dict(field.split(":", 1) for field in signature.split("|"))
    assert fields["commit"] == PINNED[fields[JUDGES[metric]]]
