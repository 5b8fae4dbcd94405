"""A sample is the model's answer, however the generator wrote it down."""

import io
import json
import random
from importlib.util import find_spec

import pytest
from hypothesis import given
from hypothesis import strategies as st

import textgen_bench as tgb
from support import SENTENCES, skip_without, write
from textgen_bench._data.raw_outputs import clean_samples
from tgbench_datasets import files

ANSWER = "A heron waits by the weir."
BAR = "\N{FULLWIDTH VERTICAL LINE}"

AROUND = [
    "<s>{}</s> More.",
    "</s><s>{}</s><pad><pad>",
    "<pad> {}</s>",
    "</s>" * 30 + "<s>{}</s>",
    "<|endoftext|>" * 30 + "{}",
    "{}</s> Made up.</think> More.",
    "</think>{}",
    "[CLS] {} [SEP] [PAD]",
    "<|endoftext|>{}<|endoftext|>Next text.",
    "{}<|END_OF_TURN_TOKEN|>",
    "{}<end_of_utterance>",
    "{}<|some_new_stop|> More.",
    "<|startofpiece|>{}<|reserved_7|>",
    "{}[|endofturn|]",
    "{} [end of text]",
    f"<{BAR}begin▁of▁sentence{BAR}>{{}}<{BAR}end▁of▁sentence{BAR}>",
    "<think>Birds?\nYes.</think>\n\n{}",
    "Birds? Yes.</think> {}",
    "<think>\n\n</think>\n\n{}<|im_end|>",
    "<thinking>Birds?</thinking><answer>{}</answer>",
    "<reasoning>Birds?</reasoning> <reflection>Yes.</reflection> {}",
    "[THINK]Birds?[/THINK]{}",
    "◁think▷Birds?◁/think▷{}",
    "<seed:think>Birds?</seed:think>{}<seed:eos>",
    "<|begin_of_thought|>Birds?<|end_of_thought|><|begin_of_solution|>{}<|end_of_solution|>",
    "<|START_THINKING|>Birds?<|END_THINKING|><|START_RESPONSE|>{}<|END_RESPONSE|>",
    "<|channel>thought\nBirds?<channel|>{}<turn|>",
    "<|channel|>analysis<|message|>Birds?<|end|><|start|>assistant<|channel|>final<|message|>{}",
    "<|start|>user<|message|>Go.<|end|><|start|>assistant<|channel|>analysis<|message|>Birds?"
    "<|end|><|start|>assistant<|channel|>final<|message|>{}<|return|>",
    "analysisBirds?assistantfinal{}",
    "<|im_start|>system\nBe brief.<|im_end|>\n<|im_start|>user\nGo.<|im_end|>\n"
    "<|im_start|>assistant\n<think>Birds?</think>{}<|im_end|>\n<|im_start|>assistant\n",
    r"<|im_start|>user\nGo.<|im_end|>\n<|im_start|>assistant\n{}<|im_end|>\n",
    "<|im_start|>user Go.<|im_end|><|im_start|>assistant An example.<|im_end|>"
    "<|im_start|>user Again.<|im_end|><|im_start|>assistant {}<|im_end|>",
    "{}<|im_end|><|im_start|>user More.<|im_end|><|im_start|>assistant Made up.<|im_end|>",
    "<|im_start|>user<|im_sep|>Go.<|im_end|><|im_start|>assistant<|im_sep|>{}<|im_end|>",
    "<|begin_of_text|><|start_header_id|>user<|end_header_id|>\n\nGo.<|eot_id|>"
    "<|start_header_id|>assistant<|end_header_id|>\n\n{}<|eot_id|>",
    "<|start_of_role|>user<|end_of_role|>Go.<|end_of_text|>"
    "<|start_of_role|>assistant<|end_of_role|>{}<|end_of_text|>",
    "<bos><start_of_turn>user Go.<end_of_turn> <start_of_turn>model {}<end_of_turn>",
    "<s>[INST] <<SYS>> Be brief. <</SYS>> Go. [/INST] {} </s>",
    "Go. [/INST] {}",
    "<|system|>Be brief.</s><|user|>Go.</s><|assistant|>{}</s>",
    f"<{BAR}User{BAR}>Go.<{BAR}Assistant{BAR}><think>Birds?</think>{{}}",
    "<BOS_TOKEN><|START_OF_TURN_TOKEN|><|USER_TOKEN|>Go.<|END_OF_TURN_TOKEN|>"
    "<|START_OF_TURN_TOKEN|><|CHATBOT_TOKEN|>{}<|END_OF_TURN_TOKEN|>",
    "system\nBe brief.\nuser\nGo.\nassistant\n{}",
    "user\nGo.\nmodel\n{}",
    "A chat with a helper. USER: Go. ASSISTANT: {}",
    "Below is a task.\n\n### Instruction:\nGo.\n\n### Response:\n{}",
]


@pytest.mark.parametrize("around", AROUND)
def test_only_the_answer_is_left(around):
    assert clean_samples([around.format(ANSWER)]) == [ANSWER]


@pytest.mark.parametrize(
    "text",
    [
        "▁A ▁her on ▁wait s ▁by ▁the ▁we ir .",
        "<s> ▁A ▁her on ▁waits ▁by ▁the ▁we <0x69> r . </s>",
        "▁A▁heron▁waits▁by▁the▁weir.",
        "A Ġher on Ġwaits Ġby Ġthe Ġwe ir .",
        "<think> ĊHm . </think> ĊĊ A Ġher on Ġwaits Ġby Ġthe Ġweir . <|im_end|>",
        "AĠheronĠwaitsĠbyĠtheĠweir.",
        "[CLS] A her ##on wait ##s by the we ##ir . [SEP]",
        "A her@@ on wait@@ s by the we@@ ir .",
        "A</w> her on</w> waits</w> by</w> the</w> we ir</w> .</w>",
        "A her￭ on waits by the weir ￭.",
        r"A heron waits\nby the weir.",
        r"A heron waits\r\n\r\nby the weir.\n",
        r"A h\u0065ron\twaits\nby the weir.",
        "A heron waits<0x0A>by the weir.",
        "A heron waits<n>by the weir.",
    ],
)
def test_pieces_and_escaped_line_breaks_give_the_plain_words(text):
    assert tgb.tokenise(clean_samples([text])[0], "words") == tgb.tokenise(ANSWER, "words")


@pytest.mark.parametrize(
    "text",
    [
        "## Notes\nSee ### Usage, or ##this one.",
        "Intro ## Part two",
        "#define JOIN(a, b) a ##b",
        "#define LOG(f, ...) printf(f, ##__VA_ARGS__)",
        "@@ -1,3 +1,4 @@ def main():",
        "SELECT @@version; @@count += 1",
        r'print("one\ntwo")',
        r"printf '%s\n' $name",
        r"End each line with \n and not with a space.",
        r"Split the text on `\n`.",
        r"Save it in C:\notes\new.txt",
        r"Then $\nu = 1$, and \nabla f is zero.",
        r"Match it with \w+\n\d+",
        r"s/\n/ /g",
        "line one\nsay a\\nb",
        "Run seq <n> to count.",
        "Load: ▁▂▅▇▁▁ today",
        "SentencePiece writes ▁the for a word that follows a space.",
        "Ġorġ mar il-Ġimgħa.",
        "GPT-2 writes Ġthe for a word that follows a space.",
        "<b>Bold</b> and <p>plain</p>, from <start_date> to <end_date>.",
        "a <unk> on the [UNK] [laughs] <person> <|unk|>",
        "Models write <think> first and </think> after it.",
        "Close it with `</think>` or `<|im_end|>`.",
        "table[cls] = row[sep]",
        "x <|> y |> f <| z",
        "User: Hello. Assistant: Hello.",
        "analysis of the final figures",
        "  Spaces stay. ",
    ],
)
def test_ordinary_text_stays_as_it_is(text, caplog):
    assert clean_samples([text]) == [text]
    assert not caplog.text


def test_one_odd_line_makes_no_file_one_of_pieces():
    texts = [*SENTENCES, "ask in ##python about it", "wow@@ that is odd", "Ġanni u Ġakbu"]
    assert clean_samples(texts) == texts


def test_a_role_is_only_one_after_the_mark_of_a_turn():
    assert clean_samples(["<s>model trains", "<|endoftext|>user reviews"]) == [
        "model trains",
        "user reviews",
    ]


def test_reasoning_that_was_cut_off_leaves_no_answer():
    done, cut = f"Let me see.</think>{ANSWER}", "Let me see. A bird would do, or perhaps a large"
    assert clean_samples(["<think>Let me", "<|user|>Go.<|end|><|assistant|>"]) == ["", ""]
    assert clean_samples([done, done, cut]) == [ANSWER, ANSWER, ""]
    assert clean_samples([done, "Let", "Hi."], cut_off=[False, True, False]) == [ANSWER, "", "Hi."]
    assert clean_samples([ANSWER, "A her"], cut_off=[False, True]) == [ANSWER, "A her"]


def test_one_warning_counts_each_change(caplog):
    clean_samples(["a her@@ on", "<think>a</think>b", "b</think>c", "d</s>", "e"], "f")
    assert caplog.messages == [
        "f: of 5 samples, word pieces were joined in 1; reasoning was dropped from 2; "
        "marks such as </s> were dropped from 1."
    ]


@given(st.lists(st.sampled_from(["a ", "\\n", "##b", "▁", *" ".join(AROUND).split()]), max_size=9))
def test_nothing_is_made_up(parts):
    (answer,) = clean_samples([text := "".join(parts)])
    assert set(answer) <= {*text, " ", "\n"}


def test_real_corpora_pass_unchanged(real_data):
    for download in (files.COCO_TEST, files.NEWS_VALID, files.POEMS, files.MULTI30K_VALID):
        texts = tgb.read_lines(download.fetch())
        assert clean_samples(texts) == texts


def prose(count, seed):
    rng = random.Random(seed)
    syllables = ["ka", "lo", "mi", "ren", "tu", "sha", "vé", "dor", "ñi", "pex"]

    def word():
        return "".join(rng.choices(syllables, k=rng.randint(1, 4)))

    shapes = [
        "{} {}, {} didn't {} {} {}.",
        "The {}-{} {} {}'s {} cost 3.50 {}!",
        "{} {} {} ({} {}) {}?",
    ]
    return [rng.choice(shapes).format(*(word() for _ in range(6))) for _ in range(count)]


def pieces_of(kind, texts):
    """The pieces that a real tokeniser, trained on these texts, gives a text."""
    module = "sentencepiece" if kind == "sentencepiece" else "tokenizers"
    if not find_spec(module):
        skip_without(module, "install the extra `peers`")
    library = __import__(module)
    if kind == "sentencepiece":
        model = io.BytesIO()
        library.SentencePieceTrainer.train(
            sentence_iterator=iter(texts),
            model_writer=model,
            vocab_size=310,
            byte_fallback=True,
            character_coverage=0.98,
            num_threads=1,
            minloglevel=2,
        )
        return library.SentencePieceProcessor(model_proto=model.getvalue()).encode_as_pieces
    tokeniser = {
        "bytes": library.ByteLevelBPETokenizer,
        "wordpiece": lambda: library.BertWordPieceTokenizer(strip_accents=False),
        "bpe": lambda: library.CharBPETokenizer(
            bert_normalizer=False, split_on_whitespace_only=True
        ),
    }[kind]()
    tokeniser.train_from_iterator(texts, 300 if kind == "bytes" else 100, show_progress=False)
    if kind != "bpe":
        return lambda text: tokeniser.encode(text).tokens
    return lambda text: [
        f"{piece}@@".replace("</w>@@", "") for piece in tokeniser.encode(text).tokens
    ]


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["bpe", "bytes", "wordpiece", "sentencepiece"])
def test_a_real_tokenisers_pieces_give_the_plain_texts_leaks_and_bleu(kind):
    real = prose(200, 0)
    plain = real[:20] + prose(40, 1)
    split = pieces_of(kind, real)
    pieces = [" ".join(split(text)) for text in plain]
    assert all(ours.split() != text.split() for ours, text in zip(pieces, plain, strict=True))

    def results(samples, references=real):
        return tgb.score_texts(samples, references=references, metrics="bleu").scores

    assert results(pieces) == results(plain)
    assert results(pieces, [" ".join(split(text)) for text in real]) == results(plain)
    leaks = [
        [(leak.sample, leak.record) for leak in tgb.diagnose(samples, references=real).leaks]
        for samples in (pieces, plain)
    ]
    assert leaks[0] == leaks[1] and len(leaks[0]) >= 20


def test_real_text_is_read_as_its_copy_is(tmp_path):
    texts = [text.replace(" ", r"\n", 1) for text in SENTENCES]
    corpus = write(tmp_path / "corpus.txt", texts)
    assert tgb.score_texts(texts, references=corpus, metrics="bleu").scores["bleu-2"] == 1
    assert set(tgb.load_corpus(corpus).train) <= set(SENTENCES)


def between_texts(divider, first=False):
    blocks = [
        f"{divider.format(n)}\n" * bool(n or first) + "a heron\nwaits here\n" for n in range(4)
    ]
    return "".join(blocks)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", between_texts("===== SAMPLE {} =====", first=True), "line 1.*separate"),
        ("a.txt", "=== GENERATED SEQUENCE 1 ===\na heron\nwaits", "line 1.*separate"),
        ("a.txt", between_texts("-" * 40), "line 3.*separate"),
        ("a.txt", between_texts("\n* * *\n"), "separate"),
        ("a.txt", between_texts("Sample {}:", first=True), "separate"),
        ("a.txt", between_texts("### Story {}", first=True), "separate"),
        ("a.txt", between_texts("<|endoftext|>"), "separate"),
        ("a.txt", "a heron\n---\na crow\n---\na wren", "separate"),
        ("a.out", "S-0\tein Reiher\nH-0\t-0.3\ta heron\nD-0\t-0.3\ta heron", r"fairseq.*grep \^D-"),
        ("a.out", "H-0\t-0.3\ta heron", "fairseq"),
        ("a.txt", "SENT 1: ['ein']\nPRED 1: a heron\nPRED SCORE: -0.3", "OpenNMT"),
        ("a.txt", "<think>\nBirds?\n</think>\nA heron.", "line 1.*reasoning"),
        ("a.txt", "Birds?\nYes.\n</think>\n\nA heron.", "reasoning"),
        ("a.txt", "<|im_start|>user\nGo.<|im_end|>\n<|im_start|>assistant\nA heron.", "turn"),
        ("a.txt", "<|im_start|>assistant\nA heron.<|im_end|>\n" * 2, "turn|separate"),
        ("a.txt", "['a', 'heron']\n['a', 'crow']", "a list"),
        ("a.txt", "[101, 7, 9, 102]\n[101, 8, 9, 102]", "a list"),
        ("a.txt", "[{'generated_text': 'a heron'}]", "a list"),
        ("a.txt", "b'a heron'\nb'a crow'", "printed value"),
        ("a.csv:text", 'n,text\n1,[\'a heron\']\n2,"[""it\'s""]"', "a list"),
    ],
)
def test_another_layout_is_refused(name, content, cause, tmp_path):
    (tmp_path / name.partition(":")[0]).write_text(content)
    with pytest.raises(tgb.InputError, match=cause):
        tgb.score(tmp_path / name, metrics="distinct")


@pytest.mark.parametrize(
    "lines",
    [
        [*SENTENCES[:30], "-----", *SENTENCES[30:]],
        ["## Notes", "---", "a heron"],
        [*SENTENCES[:9], "[12]", *SENTENCES[9:], "[7]"],
        ["-----", "-----", "-----", *SENTENCES],
        ["</s>", "a heron", "</s>", "a crow", "</s>"],
        [f"sample {number}" for number in range(30)],
        ["<think>Cut off", "<think>Done.</think> a heron", "Done.</think> a crow"],
        ['{"a": 1} is JSON', "a heron", "a crow"],
        ["[laughs] no", "['tis so]", "(1, 2, 3) are numbers"],
    ],
)
def test_odd_samples_are_no_layout(lines, tmp_path):
    (scored,) = tgb.score(write(tmp_path / "a.txt", lines), metrics="distinct")
    assert scored.count == len(lines)


def test_the_remedy_for_a_layout_works(tmp_path):
    path = write(tmp_path / "a.jsonl", [json.dumps(f"<think>\nBirds?\n</think>\n{ANSWER}")])
    (scored,) = tgb.score(path, references=write(tmp_path / "r.txt", [ANSWER]), metrics="bleu")
    assert (scored.count, scored.scores["bleu-4"]) == (1, 1)
