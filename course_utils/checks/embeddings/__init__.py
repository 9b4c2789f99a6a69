"""The public checks and the bans of assignment 02, on embeddings.

lookup.py      embed
neighbours.py  nearest
pooling.py     mean_pool
"""

from course_utils.checks.bans import rule_out_libraries

rule_out_libraries("embed", "nearest", "mean_pool")
