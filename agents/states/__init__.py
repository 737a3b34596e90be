"""State encodings: what a Q-table is indexed by."""
