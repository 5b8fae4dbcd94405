import json
import math
import shutil
from dataclasses import replace
from importlib.util import find_spec

import pytest

import textgen_bench as tgb
from reproducing import HOSTILE, assert_reproduces
from support import BLEU, MemoryTraining, build, downloads, scenes, sentences, skip_without
from textgen_bench.testing import assert_conforms

KINDS = ["causal", "chat", "encoder-decoder"]
CHAT = (
    "{% for turn in messages %}<{{ turn.role }}> {{ turn.content }} <end> {% endfor %}<assistant>"
)
PLAIN, GREEDY = tgb.Decoding(), tgb.Decoding(greedy=True)
THOROUGH = {"epochs": 12, "learning_rate": 0.01, "batch_size": 8}


ANIMALS = sentences("A Cat", "A Dog", "The Very Old Cow")
SOUNDS = sentences("Miaow", "Woof Woof", "Moo")


def pairs():
    split = tgb.Split(SOUNDS * 32, sources=ANIMALS * 32)
    return tgb.TrainingData(train=split, valid=tgb.Split(SOUNDS, sources=ANIMALS))


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    """An untrained model of each kind, of a few thousand weights, over the words of `scenes`."""
    if not find_spec("transformers"):
        skip_without("transformers", "install the extra `huggingface`")
    import tokenizers
    import transformers

    marks = ["<end>", "<unk>", "<user>", "<assistant>"]
    cased = " ".join(map(tgb.as_written, ANIMALS + SOUNDS)).split()
    cased += ["short", "long"]  # The classes that the conformance checks ask for.
    words = {w: id for id, w in enumerate(dict.fromkeys([*marks, *scenes().word_counts, *cased]))}
    splitter = tokenizers.Tokenizer(tokenizers.models.WordLevel(words, "<unk>"))
    splitter.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    ids = {"vocab_size": len(words), "bos_token_id": 0, "eos_token_id": 0}
    gpt = transformers.GPT2Config(n_embd=16, n_layer=1, n_head=2, n_positions=48, **ids)
    gpt.resid_pdrop = gpt.embd_pdrop = gpt.attn_pdrop = 0
    gpt.initializer_range = 0.1  # At the default, a prompt moves too few of its draws to be seen.
    t5 = transformers.T5Config(
        d_model=16, d_kv=8, d_ff=16, num_layers=1, num_heads=2, decoder_start_token_id=2, **ids
    )
    t5.dropout_rate = 0
    made = {}
    for kind in KINDS:
        transformers.set_seed(0)
        made[kind] = tmp_path_factory.mktemp(kind)
        if kind == "encoder-decoder":
            transformers.T5ForConditionalGeneration(t5).save_pretrained(made[kind])
        else:
            transformers.GPT2LMHeadModel(gpt).save_pretrained(made[kind])
        transformers.PreTrainedTokenizerFast(
            tokenizer_object=splitter,
            eos_token="<end>",
            unk_token="<unk>",
            additional_special_tokens=marks[2:],
            chat_template=CHAT if kind == "chat" else None,
        ).save_pretrained(made[kind])
    return made


@pytest.fixture
def folder(folders):
    return folders["causal"]


def fitted(folder, data=None, **options):
    model = build("models", "hf", source=str(folder), **options)
    model.report = model.fit(data or scenes(), MemoryTraining())
    return model


def prompts_of(model, ask):
    """What the network is given, as text."""
    generate, seen = model.network.generate, []

    def spy(ids, attention_mask, **settings):
        rows = zip(ids, attention_mask, strict=True)
        seen.extend(model.tokeniser.decode(row[mask > 0]) for row, mask in rows)
        return generate(ids, attention_mask=attention_mask, **settings)

    model.network.generate = spy
    ask(model)
    return seen


@pytest.mark.parametrize("epochs", [0, 1])
@pytest.mark.parametrize("kind", KINDS)
def test_it_conforms(folders, kind, epochs):
    options = f"epochs={epochs},max_texts=32,max_tokens=6,batch_size=32"
    assert_conforms(f"hf[source={folders[kind]},{options}]")


@pytest.mark.parametrize("kind", KINDS)
def test_it_learns_each_sources_reply_as_it_was_written(folders, kind):
    model = fitted(folders[kind], pairs(), **THOROUGH)
    assert model.respond(ANIMALS[::-1], None) == ["Moo", "Woof Woof", "Miaow"]


@pytest.mark.parametrize("kind", KINDS)
def test_it_learns_to_generate_text_as_it_was_written(folders, kind):
    data = tgb.TrainingData(train=tgb.Split(ANIMALS * 32), valid=tgb.Split(ANIMALS))
    model = fitted(folders[kind], data, **THOROUGH)
    samples = model.sample(30, 0, tgb.Decoding(top_p=0.8))
    assert set(samples) == {"A Cat", "A Dog", "The Very Old Cow"}


@pytest.mark.parametrize("kind", KINDS)
def test_padding_changes_no_reply_and_no_loss(folders, kind):
    from tgbench_huggingface.tuning import Lesson, losses

    model = fitted(folders[kind], epochs=0)
    sources = scenes().valid.sentences[:6]
    assert model.respond(sources, None) == [model.respond([s], None)[0] for s in sources]
    lessons = [Lesson([5, 6, 7, 8], [9, 0]), Lesson([5], [10, 11, 12, 0])]
    apart = [losses(model.network, [lesson]).item() for lesson in lessons]
    assert losses(model.network, lessons).tolist() == pytest.approx(apart, rel=1e-5)


@pytest.mark.parametrize(
    ("kind", "options", "prompt"),
    [
        ("causal", {}, "<end> A Cat Cow Miaow A Dog Cow"),
        (
            "chat",
            {},
            "<user> A Cat Cow <end> <assistant> Miaow <end> <user> A Dog Cow <end> <assistant>",
        ),
        ("chat", {"chat": False}, "<end> A Cat Cow Miaow A Dog Cow"),
        ("chat", {"epochs": 1}, "<user> A Dog Cow <end> <assistant>"),
        ("encoder-decoder", {}, "A Cat Cow Miaow A Dog Cow"),
    ],
)
def test_the_prompt_of_each_kind(folders, kind, options, prompt):
    split = tgb.Split(SOUNDS[:1], sources=ANIMALS[:1])
    data = tgb.TrainingData(train=split, valid=split)
    model = fitted(folders[kind], data, **{"epochs": 0, "template": "{source} Cow", **options})
    assert prompts_of(model, lambda m: m.respond(ANIMALS[1:2], None)) == [prompt]


def test_a_long_source_is_cut_before_the_template_and_the_examples_are(folders):
    long = sentences("Cat " * 500)
    model = fitted(folders["chat"], pairs(), epochs=0, template="Dog {source} Cow", max_tokens=32)
    assert prompts_of(model, lambda m: m.respond(long, None)) == [
        f"<user> Dog {'Cat ' * 32}Cow <end> <assistant>"
    ]
    assert len(fitted(folders["chat"], pairs(), epochs=0).respond(long, None)) == 1


def test_each_sample_of_a_chat_model_sees_other_examples(folders):
    model = fitted(folders["chat"], epochs=0, examples=1, prompt="Cow", max_tokens=4)
    prompts = prompts_of(model, lambda m: m.sample(5, 0, PLAIN))
    assert len(set(prompts)) == 5
    assert all(prompt.count("<user> Cow <end>") == 2 for prompt in prompts)


def test_the_row_says_what_the_model_cannot_write(folder):
    foreign = replace(scenes(), train=tgb.Split(sentences("un chat voit un chien")))
    notes = fitted(folder, foreign, epochs=0, max_tokens=4).report.notes
    assert notes[1:] == [
        "100% of training texts pass the 3 tokens that it may write",
        "its vocabulary lacks 83% of the training tokens",
    ]
    assert fitted(folder, pairs(), max_texts=8).report.notes[1:] == [
        "fine-tuned on 8 of 96 training texts"
    ]


def test_weights_of_revision_1_load_and_use_no_chat_template(folders, tmp_path):
    """That revision wrote the network, the tokeniser and one number."""
    weights = shutil.copytree(folders["chat"], tmp_path / "weights")
    (weights / "longest.json").write_text("5")
    for epochs in (0, 1):
        model = build("models", "hf", source=str(folders["chat"]), epochs=epochs)
        model.load(weights)
        assert prompts_of(model, lambda m: m.sample(1, 0, PLAIN)) == ["<end>"]
        assert max(len(text.split()) for text in model.sample(20, 0, PLAIN)) == 10


def test_what_cannot_write_text_is_refused(folder, tmp_path):
    with pytest.raises(tgb.TgbenchError, match="no chat template"):
        fitted(folder, chat=True)
    copy = shutil.copytree(folder, tmp_path / "copy")
    config = json.loads((copy / "config.json").read_text())
    for change, cause in [
        ({"architectures": ["RobertaForMaskedLM"]}, "only fills in masked words"),
        ({"n_layer": 2}, "it has no weights for"),
    ]:
        (copy / "config.json").write_text(json.dumps(config | change))
        with pytest.raises(tgb.TgbenchError, match=cause):
            fitted(copy)


@pytest.mark.slow
def test_fine_tuning_moves_samples_towards_the_corpus(folder, tgbench):
    flags = f"--datasets scenes[size=200] --metrics {BLEU} --format json --set hf.source={folder}"
    flags += " --protocol texygen"
    models = "hf[epochs=0],hf[epochs=8,learning_rate=0.02]"
    _, tuned, plain = tgbench("run", "--models", models, *flags.split()).json
    assert (tuned["options"]["epochs"], plain["options"]["epochs"]) == (8, 0)
    assert tuned["scores"]["bleu-2/test"] > 2 * plain["scores"]["bleu-2/test"]
    assert tuned["notes"] == ["pretrained on other text"]


@pytest.mark.slow
def test_the_command_on_its_page_makes_the_same_row(folder, tgbench):
    options = {"source": str(folder), "epochs": 0, "max_tokens": 3, "prompt": f"{HOSTILE}\n"}
    how = {"datasets": "scenes[size=100]", "metrics": "distinct", "preset": "quick"}
    assert not tgb.run(tgb.Grid(models="hf", options={"hf": options}, **how), jobs=1).failures
    assert_reproduces(tgbench, "hf[")


def test_sampling_is_not_cut_to_the_librarys_default_of_fifty_words(folder):
    model = fitted(folder, epochs=0, max_tokens=2, batch_size=200)

    def first_words(**decoding):
        return {text.partition(" ")[0] for text in model.sample(200, 0, tgb.Decoding(**decoding))}

    assert len(first_words()) > 60
    assert len(first_words(top_k=5)) <= 5
    assert len(first_words(greedy=True)) == 1


def test_other_weights_in_the_same_folder_are_another_cell(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "copy")
    before = build("models", "hf", source=str(copy)).options
    (copy / "model.safetensors").write_bytes(b"other")
    model = build("models", "hf", source=str(copy))
    assert model.options != before
    with pytest.raises(tgb.TgbenchError, match="Cannot load"):
        model.fit(scenes(), MemoryTraining())


CLASSES = {"Miaow": "Cat", "Woof": "Dog", "Moo": "Cow"}


def labelled():
    texts, labels = sentences(*CLASSES), list(CLASSES.values())
    split = tgb.Split(texts * 32, labels=labels * 32)
    return tgb.TrainingData(train=split, valid=tgb.Split(texts, labels=labels))


@pytest.mark.parametrize("kind", KINDS)
def test_it_learns_each_class(folders, kind, tmp_path):
    options = {**THOROUGH, "prompt": "A {label}"}
    fitted(folders[kind], labelled(), **options).save(tmp_path)
    model = build("models", "hf", source=str(folders[kind]), **options)
    model.load(tmp_path)
    assert model.sample_labelled(list(CLASSES.values()), 0, GREEDY) == list(CLASSES)
    assert set(model.sample(20, 0, GREEDY)) == set(CLASSES)


def test_an_untrained_model_sees_examples_of_the_class_that_is_asked_for(folders):
    model = fitted(folders["chat"], labelled(), epochs=0, examples=1, prompt="A {label}")
    assert prompts_of(model, lambda m: m.sample_labelled(["Cow"], 0, PLAIN)) == [
        "<user> A Cow <end> <assistant> Moo <end> <user> A Cow <end> <assistant>"
    ]
    model = fitted(folders["chat"], labelled(), prompt="A")
    assert prompts_of(model, lambda m: m.sample_labelled(["Cow"], 0, PLAIN)) == [
        "<user> A <unk> <unk> Cow <end> <assistant>"  # The words that it lacks are "Class:".
    ]


@pytest.mark.parametrize("kind", KINDS)
def test_it_continues_prompts_of_any_lengths(folders, kind):
    data = tgb.TrainingData(train=tgb.Split(ANIMALS * 32), valid=tgb.Split(ANIMALS))
    model = fitted(folders[kind], data, **THOROUGH)
    prompts = sentences("The Very", "The", "The Very Old")
    assert model.continue_prompts(prompts, 0, GREEDY) == ["Old Cow", "Very Old Cow", "Cow"]


def test_its_likelihood_pays_for_every_token_and_the_end_mark(folder):
    import torch

    model, texts = fitted(folder, epochs=0), [("a", "goat"), ("the", "goat", "in", "a", "kitchen")]
    for text, nats in zip(texts, model.negative_log_likelihood(tgb.Split(texts)), strict=True):
        ids = torch.tensor([[0, *model.tokeniser(" ".join(text))["input_ids"], 0]])
        assert nats == pytest.approx(model.network(ids, labels=ids).loss.item() * (len(text) + 1))
    # With no weights, every token costs the same, so a text beyond the context has a closed form.
    for weights in model.network.parameters():
        weights.data.zero_()
    (nats,) = model.negative_log_likelihood(tgb.Split([texts[0][:1] * 200]))
    assert nats == pytest.approx(201 * math.log(len(model.tokeniser)), rel=1e-5)
    (nats,) = model.negative_log_likelihood(tgb.Split(sentences("a zyzzyva")))
    assert nats == pytest.approx(3 * math.log(len(model.tokeniser)) + 8 * math.log(257))


def test_a_chat_template_gets_a_fixed_date_and_no_open_reasoning(folders):
    model = fitted(folders["chat"], epochs=0, examples=0, max_tokens=3)
    model.tokeniser.add_tokens(["<think>", "</think>", "2024"])
    model.network.resize_token_embeddings(len(model.tokeniser), mean_resizing=False)
    model.tokeniser.chat_template = "{{ strftime_now('%Y') }}<assistant><think>\n"
    assert prompts_of(model, lambda m: m.sample(1, 0, PLAIN)) == [
        "2024 <assistant> <think> </think>"
    ]


def test_reasoning_is_dropped_and_a_model_that_never_gets_past_it_fails_early(folders):
    import torch

    model = fitted(folders["chat"], epochs=0, examples=0, batch_size=10)
    model.tokeniser.add_tokens(["<think>", "</think>"], special_tokens=True)
    calls = []

    def writing(text):
        def generate(ids, **_):
            calls.append(len(ids))
            written = torch.tensor([model.tokeniser(text)["input_ids"]] * len(ids))
            return torch.cat([ids, written], dim=1)

        model.network.generate = generate

    writing("<think> A Dog </think> A Cat <end> Moo")
    assert model.sample(1, 0, PLAIN) == ["A Cat"]
    writing("<think> A Dog")
    with pytest.raises(tgb.TgbenchError, match=r"first 20 outputs .* cut off"):
        model.sample(1000, 0, PLAIN)
    assert sum(calls) == 21


def test_the_type_of_the_weights_is_an_option(folder):
    model = fitted(folder, pairs(), dtype="bfloat16", max_texts=8)
    assert str(model.network.dtype) == "torch.bfloat16" and len(model.sample(2, 0, PLAIN)) == 2
    with pytest.raises(tgb.InputError, match="overflows in float16"):
        fitted(folder, dtype="float16")


@downloads
def test_distilgpt2_is_loaded_by_name_and_writes_english():
    model = fitted("distilbert/distilgpt2", epochs=0, max_tokens=16)
    assert round(model.report.parameters / 1e6) == 82  # The count on its model card.
    assert "distilbert/distilgpt2 at commit 2290a62682d0" in model.report.notes
    texts = model.sample(16, 0, tgb.Decoding(top_k=20))
    assert {"the", "of", "to"} <= {word for text in texts for word in tgb.tokenise(text)}


@downloads
def test_flan_t5_asks_questions_about_its_sources():
    template = "Ask a question about this sentence: {source}"
    model = fitted("google/flan-t5-small", epochs=0, examples=0, template=template)
    bridge, tea = model.respond(
        sentences("The Forth Bridge was opened in 1890.", "Most tea is grown in China."), None
    )
    assert "Forth Bridge" in bridge and "tea" in tea
    assert bridge.endswith("?") and tea.endswith("?")
