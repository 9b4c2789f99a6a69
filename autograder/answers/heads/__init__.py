"""Known answers to assignment 03."""
