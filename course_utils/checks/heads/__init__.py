"""The public checks of assignment 03, on the output head.

output_logits.py  head_logits
loss.py           next_token_loss
tied_model.py     TiedModel
"""
