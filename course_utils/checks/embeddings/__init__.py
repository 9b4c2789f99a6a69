"""The public checks of assignment 02, on embeddings.

lookup.py      embed
neighbours.py  nearest
pooling.py     mean_pool
"""
