"""Look into users' classes and objects: what they override, hold and use, and how to copy them."""
