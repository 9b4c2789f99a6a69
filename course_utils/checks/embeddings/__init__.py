"""Public checks for assignment 02."""

from course_utils.checks.bans import rule_out_libraries

rule_out_libraries("embed", "nearest", "mean_pool")
