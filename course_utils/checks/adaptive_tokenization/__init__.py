"""Public checks for assignment 06."""

from course_utils.checks.bans import rule_out_libraries

rule_out_libraries(
    "count_prefixes", "phrase_probabilities", "relevance", "select_tokens", "mean_init", "fit_projection"
)
