"""Frozen play: scoring a model with learning off, and leaving it as it was."""
