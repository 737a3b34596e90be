"""Exact answers: the least time in which an evader can be caught, and the fewest pursuers."""
