"""Known answers to assignment 04."""
