"""Plan the cells of a grid, run one, and run many."""
