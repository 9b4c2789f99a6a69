"""The public checks of assignment 01, on tokenization.

segmentation.py  segmentations, longest_match
padding.py       pad_batch
pairs.py         count_pairs, merge_pair
training.py      train_bpe
encoding.py      bpe_encode, bpe_decode
"""

Pair = tuple[int, int]

IDS = [1, 2, 3, 4, 5, 0, 11, 12, 21, 255, 256, 300, 50_256, 200_000]  # The generators draw these token ids.
