"""Maps: reading them, and what follows from their walls."""
