"""Known answers to assignment 01."""
