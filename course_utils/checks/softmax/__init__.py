"""Public checks for assignment 04."""

from course_utils.checks.bans import rule_out, rule_out_libraries

IN_DISGUISE = "softmax|softmin|cross_entropy"

rule_out("softmax", IN_DISGUISE, "row.a-softmax")
rule_out("log_softmax", IN_DISGUISE, "row.a-softmax")
rule_out_libraries("softmax", "log_softmax", "entropy")
