"""What comes after a run: chains, plots, comparisons and exported tables."""
