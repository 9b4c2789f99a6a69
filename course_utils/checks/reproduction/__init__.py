"""Public checks for assignment 06b."""

from course_utils.checks.bans import rule_out_libraries

rule_out_libraries("micro_f1", "macro_f1", "paired_interval", "add_merges")
