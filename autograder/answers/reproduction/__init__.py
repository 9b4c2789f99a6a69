"""Known answers to assignment 06b."""
