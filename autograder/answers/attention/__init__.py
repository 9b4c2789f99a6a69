"""Known answers to assignment 08."""
