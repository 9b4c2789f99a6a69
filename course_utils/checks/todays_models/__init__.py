"""Public checks for assignment 09."""

from course_utils.checks.bans import rule_out_libraries

rule_out_libraries("split_text", "best_spelling", "chat_ids", "bits_per_byte", "constrain", "verify_guess")
