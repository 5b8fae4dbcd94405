import pytest

from textgen_bench._commands import diagnose


@pytest.fixture
def unscored(monkeypatch):
    """Scoring takes most of the time, and tests/commands has a test of it."""
    monkeypatch.setattr(diagnose, "_scores", lambda *_: [])
