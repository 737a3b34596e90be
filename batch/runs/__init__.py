"""Run folders: saving one, and opening it as it was, under other settings, or for one player."""
