"""Learners: how an agent chooses from its Q-table, and how it updates it. One to a file."""
