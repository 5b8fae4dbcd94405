# ruff: noqa: RUF001

import subprocess
import sys
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nltk.tokenize import NLTKWordTokenizer

from support import write
from textgen_bench import InputError, as_written, read_lines, score, tokenise
from textgen_bench._data.normal_form import normalise
from textgen_bench._data.samples import tokenise_sample, tokenise_samples
from textgen_bench._store.upgrade import tokenise_format_1_sample
from tgbench_datasets import files

NEW = ["words", "characters", "whitespace"]
PIECES = [
    *"ab1 ,.-'\"?!:;`()[]<>*%/_|«»“”\u2018\u2019„—…",
    *"\u0131lnst٣é\u0301\u200d\u0600我ก\u0e31😀🇩\u00ad\0",
    *"=+\ufe0f\u0640\u05d0\u05f3\u0130\u0307\uff21\u2010",
    *(", ", " .", "cannot", "gonna", "wanna", "gimme", "lemme", "gotta", "d'ye", "more'n"),
    *("n't", "'s", "'ll", "'t", "is", "was", "no.", "mr.", "u.s.", "l'", "all'", "<unk>", "<|"),
]
# A few pieces at a time meet each other far more often than all of them would.
TEXTS = st.lists(st.sampled_from(PIECES), min_size=1, max_size=5).flatmap(
    lambda few: st.lists(st.sampled_from([*few, " "]), max_size=10).map("".join)
)


def nltk_tokens(text):
    return tuple(NLTKWordTokenizer().tokenize(normalise(text)))


def assert_stable(text, tokeniser):
    tokens = tokenise(text, tokeniser)
    assert tuple(" ".join(tokens).split()) == tokens
    assert tokenise(" ".join(tokens), tokeniser) == tokens


@settings(max_examples=1000)
@given(TEXTS)
def test_texygen_equals_nltk(text):
    assert tokenise(text) == nltk_tokens(text)


@settings(max_examples=500)
@given(TEXTS | st.text(max_size=12))
def test_joined_tokens_give_the_same_tokens(text):
    for tokeniser in NEW:
        assert_stable(text, tokeniser)


@given(st.text("aéÅßİςΣǆ .,'が", max_size=12), st.sampled_from(["texygen", *NEW]))
def test_normal_form_changes_no_token(text, tokeniser):
    assert tokenise(unicodedata.normalize("NFD", text), tokeniser) == tokenise(text, tokeniser)


@pytest.mark.parametrize("tokeniser", ["texygen", *NEW])
@pytest.mark.parametrize("text", ["straße", "οδος.", "naïve café", "mr. li said no. l'été <unk>"])
def test_case_changes_no_token(text, tokeniser):
    assert tokenise(text.upper(), tokeniser) == tokenise(text, tokeniser)


@pytest.mark.parametrize(
    "text",
    [
        "I can't, won't and cannot say she's gonna take the dogs' well-worn lead.",
        'Dr. Lee said, "We\'ll meet at 10:30 a.m. on Jan. 5" (or so).',
        "It cost $3,000.50, up 4.5% -- about 1/2 of AT&T's bid; why?!",
        "John F. Kennedy, e.g. at No. 10, left the U.S.",
        "At five o'clock they'd a bird's-eye view of the '90s... 'Go', I'm told.",
    ],
)
def test_words_equals_texygen_on_an_english_sentence(text):
    assert tokenise(text, "words") == nltk_tokens(text)


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("It rained. We left.", "it rained . we left ."),
        ('So did I. "No." Then no. Mr. Li left.', "so did i . `` no . '' then no . mr. li left ."),
        ("it\u2019s a “good” day…", "it 's a `` good '' day ..."),
        ('a " good " day', "a `` good '' day"),
        ("„Gut“, sagte sie z.B. gestern", "`` gut '' , sagte sie z.b. gestern"),
        ("L\u2019homme qu'il voit aujourd'hui", "l' homme qu' il voit aujourd'hui"),
        ("¿Dónde? dell'arte", "¿ dónde ? dell' arte"),
        ("我们2024年用GPT写诗。", "我 们 2024 年 用 gpt 写 诗 。"),
        ("コーヒーが好き", "コ ー ヒ ー が 好 き"),
        ("ที่นี่ดี", "ที่ นี่ ดี"),
        ("किताब अच्छी है।", "किताब अच्छी है ।"),
        ("كَتَبَ، نعم", "كتب ، نعم"),
        ("한국어 문장.", "한국어 문장 ."),
        ("hi👩🏽\u200d💻🇩🇪🇫🇷❤️", "hi 👩🏽\u200d💻 🇩🇪 🇫🇷 ❤"),
        ("hy\u00adphen\u200e", "hyphen"),
        ("<unk>'s [UNK], <|unk|><oov> [sic]", "<unk> 's [unk] , <|unk|> <oov> [ sic ]"),
    ],
)
def test_words(text, tokens):
    assert tokenise(text, "words") == tuple(tokens.split())


SPELLINGS = [
    ("\u0130stanbul'da", "istanbul'da"),
    ("ILIK I\u015eIK", "\u0131l\u0131k \u0131\u015f\u0131k"),
    ("كت\u0640\u0640اب", "كتاب"),
    ("كِتَاب", "كتاب"),
    ("\u06a9تاب\u06cc", "\u0643تاب\u064a"),
    ("م\u06cc\u200cروم", "م\u06ccروم"),
    ("\ufedb\ufe98\ufe8e\ufe8f", "كتاب"),
    ("\u0623حمد \u0664\u0662", "\u0627حمد \u06f4\u06f2"),
    ('צה"ל', "צה\u05f4ל"),
    ("צה\u201dל", "צה''ל"),
    ("ג'ירפה", "ג\u05f3ירפה"),
    ("שָׁלוֹם", "שלום"),
    ("sun \u2600\ufe0f day", "sun \u2600\ufe0e day"),
    ("葛\U000e0100城", "葛城"),
    ("\uff27\uff30\uff35\uff12 \U0001d401old \ufb01ne", "gpu2 bold fine"),
    ("\uff76\uff9e\uff7d", "ガス"),
]
CODE = [
    ("area=w*h/2-gap", "area = w * h / 2 - gap"),
    ("if(a!=b||n>=3)i+=1;", "if ( a != b || n >= 3 ) i += 1 ;"),
    ("return~mask^bits|flag+1", "return ~ mask ^ bits | flag + 1"),
]


@pytest.mark.parametrize(("first", "second"), SPELLINGS + CODE)
def test_two_spellings_of_a_word_are_one_word(first, second):
    assert tokenise(first, "words") == tokenise(second, "words")
    assert tokenise(first, "words-1") != tokenise(second, "words-1")


@pytest.mark.parametrize(
    "text", ["x² h₂o ½", "schön año", "well-known and/or snake_case", "й ё", "山 \uff0c 水"]
)
def test_what_tells_words_apart_is_kept(text):
    assert tokenise(text, "words") == tuple(text.split())


def test_characters_and_whitespace():
    assert tokenise("Né <unk> ที่.", "characters") == ("n", "é", "<unk>", "ที่", ".")
    assert tokenise_sample("N <unk> u.s. it's,", "whitespace") == ("n", "<unk>", "u.s.", "it's,")


def test_spacy_uses_the_rules_of_its_language():
    assert tokenise("L'uomo <unk> va?", "spacy:it") == ("l'", "uomo", "<unk>", "va", "?")
    assert tokenise("我们去海边", "spacy:zh") == tuple("我们去海边")
    given(TEXTS)(lambda text: assert_stable(text, "spacy:en"))()


@pytest.mark.parametrize(
    "name", ["word", "", "spacy", "spacy:", "spacy:zzz", "spacy:../en", "spacy:en.examples"]
)
def test_an_unknown_tokeniser_is_refused(name):
    with pytest.raises(InputError, match=r"Choices|language code|cannot tokenise"):
        tokenise("a", name)


def test_no_tokeniser_imports_nltk():
    script = (
        "import sys, textgen_bench as tgb\n"
        "for name in ('words', 'texygen'): tgb.tokenise('\"It\\'s\" (été)', name)\n"
        "assert 'nltk' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_real_corpora(real_data):
    for download in (files.COCO_TEST, files.SNLI_PARTS[2], files.NEWS_VALID):
        for line in read_lines(download.fetch())[::10]:
            assert tokenise(line) == nltk_tokens(line)
            assert_stable(line, "words")
    captions = read_lines(files.COCO_TEST.fetch())
    assert sum(tokenise(line, "words") != tokenise(line) for line in captions) < 10
    for download in (files.POEMS, files.MULTI30K_VALID):
        for line in read_lines(download.fetch())[:1000]:
            for tokeniser in NEW:
                assert_stable(line, tokeniser)


@pytest.mark.parametrize(
    "text",
    [
        "<s>A cat.</s> dog",
        "<pad><PAD> A<pad> cat. <pad>",
        "<|endoftext|><|endoftext|>A cat.<|endoftext|>A dog.",
        "</s><s>A cat.</s><pad>",
        "[CLS] A cat. [SEP] [PAD]",
        "<bos>A cat.<EOS>",
        "<|im_start|>assistant\nA cat.<|im_end|>\n<|im_start|>user",
        "<|begin_of_text|>A cat.<|eot_id|>",
    ],
)
def test_marks_are_no_part_of_a_sample(text):
    for tokeniser in ("texygen", *NEW):
        sample = tokenise_sample(text, tokeniser)
        assert (sample, as_written(sample)) == (tokenise("A cat.", tokeniser), "A cat.")


def test_marks_are_counted(caplog):
    samples = tokenise_samples(["<s> a <pad><pad>", "b <eos> c", "</s> d", "e"], "f", "words")
    assert samples == [("a",), ("b",), (), ("e",)]
    assert caplog.messages == [
        "f: 3 start or padding marks (<pad>, <s>) were dropped from 1 of 4 samples.",
        "f: 2 of 4 samples were cut at <eos>, </s>.",
        "f: 1 of 4 samples are empty, and score 0.",
    ]


def test_format_1_keeps_other_marks():
    assert tokenise_format_1_sample("<s> a </S> b") == ("<", "s", ">", "a")


@pytest.mark.parametrize(
    ("sample", "reference", "bleu"),
    [
        ("我们明天去海边", "他们明天去海边", 0.8452),
        ("<unk> <unk> bird <unk>", "<unk> bird sings today", 0.4082),
        ("it\u2019s a “good” day", 'it\'s a "good" day', 1),
        ("It rained. We left.", "It rained . We left .", 1),
        ("<|endoftext|> a cat sat <pad><|endoftext|>", "a cat sat", 1),
    ],
)
def test_bleu_2_of_own_text(sample, reference, bleu, tmp_path):
    samples, references = write(tmp_path / "s", [sample]), write(tmp_path / "r", [reference])
    (scored,) = score(samples, references=references, metrics="bleu")
    (name,) = (name for name in scored.scores if name.startswith("bleu-2"))
    assert scored.scores[name] == pytest.approx(bleu, abs=5e-5)
    assert "words" in scored.signatures[name]
