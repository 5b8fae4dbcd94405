"""What the tests of publishing share."""

import gzip
import html
import json
import random
import re
from pathlib import Path

import textgen_bench as tgb
from textgen_bench._store.disk import write_document
from textgen_bench._store.records import RECORD, read_record, record_folders

RELEASES = Path(__file__).parents[1] / "released"


def files_in(folder, pattern="*"):
    found = (path for path in Path(folder).rglob(pattern) if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}


def everything_in(folder):
    """Every path and every file, unpacked, unescaped and in lower case."""
    texts = [path.as_posix() for path in Path(folder).rglob("*")]
    for name, data in files_in(folder).items():
        text = (gzip.decompress(data) if name.endswith(".gz") else data).decode()
        text = re.sub(r"(\\u[0-9a-f]{4})+", lambda found: json.loads(f'"{found[0]}"'), text)
        texts.append(html.unescape(text))
    return "\n".join(texts).casefold()


def disclosed(folder, secrets):
    """Those that some file holds, however they are spaced."""
    text = re.sub(r"[\W_]+", "", everything_in(folder))
    return [each for each in secrets if re.sub(r"[\W_]+", "", each.casefold()) in text]


def records_in(folder):
    return {path: read_record(path) for path in record_folders(Path(folder))}


def change(folder, **changes):
    write_document(folder / RECORD, read_record(folder).model_copy(update=changes))


def holds(folder, corpus="corpus.txt", **more):
    assert tgb.verify(folder, datasets=[corpus], jobs=1, **more).problems == []
    return True


def tickets(seed, count, planted):
    """Support tickets, of which some hold a made-up identifier, and those identifiers."""
    rng = random.Random(seed)

    def digits(count):
        return "".join(rng.choices("123456789", k=count))

    def name():
        return "".join(rng.choice("bdfgklmnprstvz") + rng.choice("aeiou") for _ in range(4)).title()

    shapes = [
        lambda: ("my card", rng.choice([" ", "-", ""]).join(digits(4) for _ in range(4))),
        lambda: ("my number", f"{digits(3)}-{digits(2)}-{digits(4)}"),
        lambda: ("my phone", f"+{digits(2)} ({digits(3)}) {digits(3)} {digits(4)}"),
        lambda: ("my mail", f"{name()}.{name()}@example.org".lower()),
        lambda: ("my page", f"https://example.org/{name()}/{digits(3)}"),
        lambda: ("my code", f"{name()[:3].upper()}-{digits(6)}"),
        lambda: ("my key", "".join(rng.choice("KQXZ") + digits(1) for _ in range(4))),
        lambda: ("my lodger", f"{name()} {name()}"),
        lambda: ("my lodger", name().lower()),
        lambda: ("my street", f"{digits(2)} {name()} Road"),
    ]
    parts = (
        ["Hello,", "Hi team,", "Good morning,", "Sorry, but", "Once again"],
        ["the parcel", "my order", "the app", "your bill", "the refund", "my account"],
        ["is late", "looks wrong", "has gone missing", "was blocked", "will not load"],
        ["so please help.", "and I am cross.", "since last week.", "and nobody answers."],
    )
    texts, secrets = [], []
    for place in range(count):
        words = list(map(rng.choice, parts))
        if place < planted:
            what, secret = shapes[place % len(shapes)]()
            words.insert(rng.choice([1, 3]), f"{what} is {secret} and")
            secrets.append(secret)
        texts.append(" ".join(words))
    rng.shuffle(texts)
    return texts, secrets
