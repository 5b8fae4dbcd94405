"""Torch parts that the neural model plugins share. Not part of the public API."""
