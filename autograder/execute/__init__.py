"""A released nbgrader_config.py names this path."""
