"""Public checks for assignment 01."""

from course_utils.checks.bans import rule_out_libraries

rule_out_libraries("segmentations", "longest_match", "pad_batch", "count_pairs", "merge_pair")
rule_out_libraries("train_bpe", "bpe_encode", "bpe_decode")
