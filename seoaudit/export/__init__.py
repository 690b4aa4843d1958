"""Files and terminal output, all from the store."""
