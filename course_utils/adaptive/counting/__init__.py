"""Compute the counts of ../count.py faster. Nothing here changes the result. Start with fast.py.

fast.py     Tokenize each distinct chunk of text (about a word) once, on several threads.
chunks.py   Split text into such chunks, and count them with numpy.
cluster.py  Spread the counting over a Dask cluster.
"""
