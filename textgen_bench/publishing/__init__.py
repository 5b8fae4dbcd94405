"""A folder of leaderboards: records, Markdown, downloads and a static site."""
