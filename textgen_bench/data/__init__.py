"""From files and downloads to a tokenised, split corpus."""
