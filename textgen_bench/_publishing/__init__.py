"""Publish, verify and rescore a folder of leaderboards."""
