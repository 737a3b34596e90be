"""Reproduce the thesis: its experiments, a verdict on each claim, its figures and a report."""
