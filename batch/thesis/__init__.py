"""Reproduce the thesis: its experiments, a verdict on each claim, and a report."""
