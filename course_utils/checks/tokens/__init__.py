"""The public checks and the bans of assignment 01, on tokenization.

segmentation.py  segmentations, longest_match
padding.py       pad_batch
pairs.py         count_pairs, merge_pair
training.py      train_bpe
encoding.py      bpe_encode, bpe_decode
token_ids.py     ids for the generators
"""

from course_utils.checks.bans import rule_out_libraries

rule_out_libraries("segmentations", "longest_match", "pad_batch", "count_pairs", "merge_pair")
rule_out_libraries("train_bpe", "bpe_encode", "bpe_decode")
