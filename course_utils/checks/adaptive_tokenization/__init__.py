"""The public checks of assignment 06, on adaptive tokenization.

counting.py        count_prefixes, phrase_probabilities
scoring.py         relevance, select_tokens
initialization.py  mean_init, fit_projection
"""

Ids = tuple[int, ...]

# The generators draw these ids. They catch sorting as text and, above 256, comparing with `is`.
TOKENS = (1, 2, 0, 10, 9, 300, 50256)
