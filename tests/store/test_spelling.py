"""How a stored sample gets its case and spacing back."""

from hypothesis import given
from hypothesis import strategies as st

from textgen_bench._store.spelling import Spelling


@given(st.text("aAßİǅ .'“"), st.text("aAßİǅ .'“"))
def test_a_spelling_restores_any_text(joined, text):
    assert Spelling.between(joined, text).of(joined) == text
