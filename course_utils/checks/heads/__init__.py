"""Public checks for assignment 03."""

from course_utils.checks.bans import rule_out_libraries

rule_out_libraries("head_logits", "next_token_loss", "TiedModel")
