"""What a page can do to its model, with no browser in sight: `commands.py` is the way in."""
