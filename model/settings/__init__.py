"""Settings: their declaration, their files, and the objects and memory that they call for."""
