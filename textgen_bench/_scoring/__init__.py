"""From outputs to scores, for every command."""
