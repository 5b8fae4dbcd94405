import shutil
from importlib.util import find_spec

import pytest

import textgen_bench as tgb
from support import BLEU, MemoryTraining, build, downloads, scenes, skip_without


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """An untrained GPT-2 of a few thousand weights, over the words of `scenes`."""
    if not find_spec("transformers"):
        skip_without("transformers", "install the extra `huggingface`")
    import tokenizers
    import transformers

    words = {word: id for id, word in enumerate(["<end>", "<unk>", *scenes().word_counts])}
    splitter = tokenizers.Tokenizer(tokenizers.models.WordLevel(words, "<unk>"))
    splitter.pre_tokenizer = tokenizers.pre_tokenizers.WhitespaceSplit()
    sizes = {"n_embd": 16, "n_layer": 1, "n_head": 2, "n_positions": 32, "vocab_size": len(words)}
    transformers.set_seed(0)
    config = transformers.GPT2Config(**sizes, bos_token_id=0, eos_token_id=0)
    folder = tmp_path_factory.mktemp("tiny-gpt")
    transformers.GPT2LMHeadModel(config).save_pretrained(folder)
    marks = {"eos_token": "<end>", "unk_token": "<unk>"}
    transformers.PreTrainedTokenizerFast(tokenizer_object=splitter, **marks).save_pretrained(folder)
    return folder


@pytest.mark.parametrize("epochs", [0, 1])
def test_it_conforms(folder, epochs):
    tgb.assert_conforms(f"hf[source={folder},epochs={epochs}]")


def test_fine_tuning_moves_samples_towards_the_corpus(folder, tgbench):
    flags = f"--datasets scenes[size=200] --metrics {BLEU} --format json --set hf.source={folder}"
    models = "hf[epochs=0],hf[epochs=8,learning_rate=0.02]"
    _, tuned, plain = tgbench("run", "--models", models, *flags.split()).json
    assert (tuned["options"]["epochs"], plain["options"]["epochs"]) == (8, 0)
    assert tuned["scores"]["bleu-2/test"] > 2 * plain["scores"]["bleu-2/test"]
    assert tuned["notes"] == ["pretrained on other text"]


def test_sampling_is_not_cut_to_the_librarys_default_of_fifty_words(folder):
    model = build("models", "hf", source=str(folder), epochs=0)
    model.fit(scenes(), MemoryTraining())

    def first_words(**decoding):
        return {text.partition(" ")[0] for text in model.sample(200, 0, tgb.Decoding(**decoding))}

    assert len(first_words()) > 60
    assert len(first_words(top_k=5)) <= 6
    assert len(first_words(greedy=True)) == 1


def test_other_weights_in_the_same_folder_are_another_cell(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "copy")
    before = build("models", "hf", source=str(copy)).options
    (copy / "model.safetensors").write_bytes(b"other")
    model = build("models", "hf", source=str(copy))
    assert model.options != before
    with pytest.raises(tgb.TgbenchError, match="Cannot load"):
        model.fit(scenes(), MemoryTraining())


@downloads
def test_distilgpt2_is_loaded_by_name_and_writes_english():
    model = build("models", "hf", source="distilbert/distilgpt2", epochs=0)
    # The count on its model card.
    assert round(model.fit(scenes(), MemoryTraining()).parameters / 1e6) == 82
    texts = model.sample(16, 0, tgb.Decoding(top_k=20))
    assert {"the", "of", "to"} <= {word for text in texts for word in tgb.tokenise(text)}
