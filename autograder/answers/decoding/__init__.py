"""Known answers to assignment 05."""
