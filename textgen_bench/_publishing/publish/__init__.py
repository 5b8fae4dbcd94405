"""Publish records and their pages, without the text of a private corpus."""
