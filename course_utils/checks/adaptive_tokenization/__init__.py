"""The public checks of assignment 06, on adaptive tokenization.

counting.py        count_prefixes, phrase_probabilities
scoring.py         relevance, select_tokens
initialization.py  mean_init, fit_projection
token_ids.py       random id sequences for the generators
"""
