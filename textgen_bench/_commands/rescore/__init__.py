"""`tgbench rescore`."""
