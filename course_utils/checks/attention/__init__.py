"""Public checks for assignment 08."""

from course_utils.checks.bans import rule_out, rule_out_libraries

rule_out("causal_attention", "attention", "row.an-attention")
rule_out("layer_norm", "(layer|group|instance|batch|rms)_norm", "row.a-normalization")
rule_out_libraries("add_positions", "causal_attention", "multi_head", "layer_norm")
rule_out_libraries("feed_forward", "transformer_block", "cached_attention")
