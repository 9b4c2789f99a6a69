"""The public checks and the bans of assignment 04, on softmax.

probabilities.py  softmax
logarithms.py     log_softmax, entropy
"""

from course_utils.checks.bans import rule_out

COMPUTES_SOFTMAX = "softmax|softmin|cross_entropy"

rule_out("softmax", COMPUTES_SOFTMAX, "row.a-softmax")
rule_out("log_softmax", COMPUTES_SOFTMAX, "row.a-softmax")
