"""Known answers to assignment 02."""
