"""The public checks of assignment 09, on today's models.

pretokenization_and_unigram.py  split_text, best_spelling
chat_and_bits_per_byte.py       chat_ids, bits_per_byte
speculative_and_constrained.py  constrain, verify_guess
"""
