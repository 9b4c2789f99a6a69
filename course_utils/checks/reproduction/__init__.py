"""The public checks of assignment 06b, on reproducing the paper.

metrics.py  micro_f1, macro_f1, paired_interval
merges.py   add_merges
"""
