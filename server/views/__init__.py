"""A lab, as the plain data that the templates draw."""
