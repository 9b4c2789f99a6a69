"""The public checks and the bans of assignment 05, on decoding.

sampling.py            sample
filters.py             top_k, min_p
nucleus.py             top_p
repetition_penalty.py  repetition_penalty
generation.py          generate
beam_search.py         beam_search, with the expected results in beam_search_table.py
"""

from course_utils.checks.bans import rule_out_libraries

rule_out_libraries("sample", "top_k", "top_p", "min_p", "repetition_penalty", "generate", "beam_search")
