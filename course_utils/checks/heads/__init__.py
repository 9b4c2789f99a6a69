"""The public checks and the bans of assignment 03, on the output head.

output_logits.py  head_logits
loss.py           next_token_loss
tied_model.py     TiedModel
"""

from course_utils.checks.bans import rule_out_libraries

rule_out_libraries("head_logits", "next_token_loss", "TiedModel")
