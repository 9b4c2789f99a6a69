"""Learn the new tokens' embeddings from text. No old weight ever changes. Start with trainer.py.

trainer.py     Initialize the embeddings and train them, as the options ask.
search.py      Train, validate and drop tokens until the model is within its tolerance.
loop.py        The training loop.
embeddings.py  Make the new embeddings the only trainable weights.
distill.py     Initialize by distillation.
projection.py  Initialize by projecting word vectors, which word2vec.py trains.
"""
