"""Parameter sweeps: the plan, the workers and the folder."""
