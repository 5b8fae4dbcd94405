import random

import pytest

from textgen_bench import load_corpus, tokenise
from textgen_bench.text._identifiers import Identifiers

STOCK = [
    f"{opening} my {thing} {trouble}, and I would like {wish}."
    for opening in ("Hello,", "Good morning,", "Sadly", "Since Monday")
    for thing in ("card", "order", "account", "parcel", "bill")
    for trouble in ("is late", "was blocked", "has gone missing", "looks wrong")
    for wish in ("a refund", "some help", "a call", "an answer")
]
PLANTED = {
    "4539 1488 0343 6467": "number",
    "078-05-1120": "number",
    "+44 (20) 7946 0958": "number",
    "5550143": "number",
    "i.marsh_77@post.example.org": "address",
    "https://files.example.org/u/marsh?id=7": "address",
    "192.168.14.7": "address",
    "@quill_and_ink": "address",
    "MRN-204817": "code",
    "x7K9q2": "code",
    "QQ 12 34 56 C": "code",
    "Imogen Thackeray": "name",
    "Zoë O'Halloran-Vega": "name",
    "Ludo van der Meulen": "name",
    "Dr. Abernathy": "name",
    "Jürgen Weißmüller": "name",
    "Пётр Самойлов": "name",
    "王建国": "name",
}
RECORDS = [*(f"Please note {each} for this case." for each in PLANTED), *STOCK]
WIDE = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}
SPELLINGS = {
    "as it is": str,
    "upper": str.upper,
    "wide": lambda text: text.translate(WIDE),
    "unspaced": lambda text: "".join(filter(str.isalnum, text)),
    "dashes": lambda text: text.replace(" ", " - "),
    **{
        name: lambda text, name=name: " ".join(tokenise(text, name))
        for name in ("texygen", "words", "characters")
    },
}


def found_in(text, records, **how):
    return [
        text[each.start : each.stop] for each in Identifiers(records, **how).find([text]).get(0, [])
    ]


@pytest.mark.parametrize("spell", SPELLINGS.values(), ids=SPELLINGS)
def test_each_is_found_however_it_is_spelled(spell):
    index = Identifiers(RECORDS)
    for record, (planted, kind) in enumerate(PLANTED.items()):
        found = index.find([f"so, {spell(planted)}; thanks"])[0]
        assert (kind, [record]) in [(f.kind, list(f.holders)) for f in found], planted


def test_ends_and_every_holder_are_given():
    records = [
        "Call 020 7946 0958.",
        "No number here.",
        "On 02079460958 only",
        "Call 020 7946 0958.",
    ]
    (found,) = (index := Identifiers(records)).find(["ring 020-7946-0958!"])[0]
    assert (found.start, found.stop) == (5, 18)
    assert {h: records[h][slice(*index.in_record(found, h))] for h in found.holders} == {
        0: "020 7946 0958",
        2: "02079460958",
        3: "020 7946 0958",
    }
    assert Identifiers([*records, *STOCK]).shared_by_records() == [0, 2, 3]


def test_a_number_is_found_inside_another_and_beside_another():
    records = ["Her phone is 2025550143 and works.", "The ids 078-05-1120 553-12-9087 are his."]
    assert found_in("+12025550143", records) == ["2025550143"]
    assert found_in("it is 553 12 9087", records) == ["553 12 9087"]


def test_a_rare_short_record_is_found_and_a_stock_one_is_not():
    records = [*STOCK, "gout, stage two", *["Thanks a lot"] * 4]
    assert found_in("Thanks a lot for the GOUT stage two news", records) == ["GOUT stage two"]


def test_what_many_records_have_identifies_nobody():
    records = [f"{text} Or ring Acme Support on 0800 555 0199." for text in STOCK]
    for doubtful in (False, True):
        assert not found_in("acme support is on 0800 555 0199", records, doubtful=doubtful)


def test_amounts_and_years_are_no_identifiers():
    records = [*STOCK, "It cost 2,500,000 in the mid-1990s, for a 20-year lease."]
    assert not found_in("2,500,000 for 20-year bonds, mid-1990s", records)


def test_a_date_counts_only_where_records_seldom_share_one():
    born = "She was born on 1961-08-14, she said."
    days = random.Random(0).choices(range(300), k=len(STOCK))
    stamped = [f"2024-{d % 12 + 1}-{d // 12 + 1}: {t}" for d, t in zip(days, STOCK, strict=True)]
    assert found_in("(1961/08/14)", [*STOCK, born]) == ["1961/08/14"]
    assert not found_in("(1961/08/14)", [*stamped, born])
    assert found_in("(1961/08/14)", [*stamped, born], doubtful=True) == ["1961/08/14"]


def test_in_doubt_the_parts_of_an_identifier_and_any_rare_word_count():
    records = [*RECORDS, "ask for tamsin at the desk, and wait"]
    text = "my card 1488 is with thackeray and tamsin"
    assert found_in(text, records, doubtful=True) == ["1488", "thackeray", "tamsin"]


@pytest.mark.parametrize(
    ("record", "times", "text"),
    [
        ("Seen: Ilse Okafor, born 05/03/1924.", 50, "okafor 05/03/1924"),
        ("write to ilse.okafor@example.org", 50, "okafor"),
        ("ilse okafor of 4 elm street wrote", 8, "ilse okafor"),
        ("我是欧阳娜娜。", 50, "欧 阳 娜 娜"),
    ],
)
def test_in_doubt_a_person_whom_many_records_name_still_counts(record, times, text):
    records = [*STOCK, *(f"{stock} {record}" for stock in STOCK[:times])]
    assert " ".join(found_in(text, records, doubtful=True)) == text


@pytest.mark.slow
@pytest.mark.parametrize("name", ["coco", "snli-small", "ptb", "cornell-small"])
def test_under_a_hundredth_of_fresh_real_texts_hold_one(real_data, name):
    corpus = load_corpus(name)
    train, fresh = (
        [text if isinstance(text, str) else text.target for text in split]
        for split in (corpus.train[:10_000], corpus.valid[:2000])
    )
    index = Identifiers(train)
    called = [
        fresh[i] for i, own in index.find(fresh).items() if any(f.kind != "record" for f in own)
    ]
    assert len(called) < len(fresh) / 100
