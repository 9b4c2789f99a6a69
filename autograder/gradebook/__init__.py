"""A class: who sent what, the run over all of them, and the gradebook."""
