"""Known answers to assignment 06."""
