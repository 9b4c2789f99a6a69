"""Public checks for assignment 05."""

from course_utils.checks.bans import rule_out_libraries
from course_utils.checks.decoding import beams, filters, loops, nucleus, penalty, sampling

__all__ = ["beams", "filters", "loops", "nucleus", "penalty", "sampling"]

rule_out_libraries("sample", "top_k", "top_p", "min_p", "repetition_penalty", "generate", "beam_search")
