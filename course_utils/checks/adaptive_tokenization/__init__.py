"""The public checks and the bans of assignment 06, on adaptive tokenization.

counting.py        count_prefixes, phrase_probabilities
scoring.py         relevance, select_tokens
initialization.py  mean_init, fit_projection
token_ids.py       random id sequences for the generators
"""

from course_utils.checks.bans import rule_out_libraries

rule_out_libraries(
    "count_prefixes", "phrase_probabilities", "relevance", "select_tokens", "mean_init", "fit_projection"
)
