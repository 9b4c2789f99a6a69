"""The public checks and the bans of assignment 08, on the transformer.

positions.py         add_positions
masked_attention.py  causal_attention
heads.py             multi_head, cached_attention
layers.py            layer_norm, feed_forward, transformer_block
batches.py           the test for batch dimensions that they share
"""

from course_utils.checks.bans import rule_out

rule_out("causal_attention", "attention", "row.an-attention")
rule_out("layer_norm", "(layer|group|instance|batch|rms)_norm", "row.a-normalization")
