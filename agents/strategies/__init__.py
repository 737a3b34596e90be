"""Strategies: fixed ways to choose a move, which learn nothing."""
