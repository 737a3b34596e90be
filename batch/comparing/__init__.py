"""Everyone against everyone: who enters, the matches, the results and the report."""
