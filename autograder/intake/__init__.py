"""Who sent what and when."""
