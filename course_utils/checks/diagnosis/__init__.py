"""Finding the cause of a failure. `explain.py` weighs the kinds of evidence, and each other file has one."""
