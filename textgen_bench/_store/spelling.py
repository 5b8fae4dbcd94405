"""How a text differs from its tokens joined by spaces, told without spelling out its words."""

from rapidfuzz.distance import Levenshtein

from textgen_bench._store.documents import Document


def small(text: str) -> str:
    """In lower case, but for the few capitals that could not be had back."""
    return "".join(c.lower() if len(c.lower()) == 1 and c.lower().upper() == c else c for c in text)


class Spelling(Document):
    edits: list[tuple[int, int, str]]
    """Each replaces a span of the joined tokens. Most remove a space."""
    capitals: list[int]

    @classmethod
    def between(cls, joined: str, text: str) -> "Spelling":
        lower = small(text)
        steps = (step for step in Levenshtein.opcodes(joined, lower) if step.tag != "equal")
        return cls(
            edits=[(s.src_start, s.src_end, lower[s.dest_start : s.dest_end]) for s in steps],
            capitals=[place for place, letter in enumerate(text) if letter != lower[place]],
        )

    def of(self, joined: str) -> str:
        pieces, reached, capitals = [], 0, set(self.capitals)
        for start, stop, replacement in self.edits:
            pieces += [joined[reached:start], replacement]
            reached = max(reached, start, stop)
        lower = "".join([*pieces, joined[reached:]])
        return "".join(c.upper() if place in capitals else c for place, c in enumerate(lower))
