"""Compare the adapted model with the original on held-out text. Start with degradation.py.

degradation.py  Measure how much worse the model does its task. ../training/search.py acts on the result.
savings.py      Count the tokens that are saved.
generation.py   Check the text that a decoder generates.
held_out.py     Set the held-out text aside.
sampling.py     Sample a corpus, and split text into short passages.
"""
