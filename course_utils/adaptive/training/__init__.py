"""Train the new embeddings until the model is within its tolerance.

embeddings.py makes them the only weights that learn, loop.py trains them, and search.py keeps fewer tokens
if training is not enough.
"""
