"""The public checks of assignment 01, on tokenization.

segmentation.py  segmentations, longest_match
padding.py       pad_batch
pairs.py         count_pairs, merge_pair
training.py      train_bpe
encoding.py      bpe_encode, bpe_decode
token_ids.py     ids for the generators
"""
