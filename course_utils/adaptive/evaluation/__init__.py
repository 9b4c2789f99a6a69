"""Compare the adapted model with the original, on text that had no part in making it.

held_out.py sets that text aside. savings.py counts the tokens saved, degradation.py measures how much worse
the model does its task, and generation.py looks at what a decoder writes.
"""
