"""Load, resize, run and save a model of any architecture. Nothing here trains it. Start with folder.py.

folder.py          Load a model folder, and write one atomically.
resize.py          Find the tensors that have an entry for each token, and make them longer.
runtime.py         Run a model on the best device, and report one that cannot be run.
original_files.py  Copy the original model's other files into the adapted folder, and update its model card.
"""
