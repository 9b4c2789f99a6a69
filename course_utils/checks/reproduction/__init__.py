"""The public checks and the bans of assignment 06b, on reproducing the paper.

metrics.py  micro_f1, macro_f1, paired_interval
merges.py   add_merges
"""

from course_utils.checks.bans import rule_out_libraries

rule_out_libraries("micro_f1", "macro_f1", "paired_interval", "add_merges")
