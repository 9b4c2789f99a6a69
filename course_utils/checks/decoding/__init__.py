"""The public checks of assignment 05, on decoding.

sampling.py            sample
filters.py             top_k, min_p, top_p
repetition_penalty.py  repetition_penalty
generation.py          generate
beam_search.py         beam_search, with the expected results in beam_search_table.py
"""
