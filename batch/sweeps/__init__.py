"""Parameter sweeps: the plan, the workers, the folder and its plots."""
