"""One module for each command: its options, its exit code, and the sections of its report."""
