"""Everyone against everyone: who enters, the play, its statistics, and the report."""
