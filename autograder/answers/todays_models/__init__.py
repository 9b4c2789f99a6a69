"""Known answers to assignment 09."""
