"""Save what users' objects remember, as JSON and arrays, and give it back."""
