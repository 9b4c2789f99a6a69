"""The pretrained models and tokenizers that lessons use, loaded once and without download chatter."""

from functools import cache
from typing import Any

from transformers import AutoModelForCausalLM, AutoTokenizer
from transformers.utils import logging

DISTILGPT2 = "distilbert/distilgpt2"
GPT2 = "openai-community/gpt2"
BERT = "google-bert/bert-base-uncased"
ROBERTA = "FacebookAI/roberta-base"

logging.disable_progress_bar()


@cache
def load_tokenizer(name: str = DISTILGPT2) -> Any:
    """The tokenizer of a model on the Hugging Face hub. Callers share it, so copy it before you change it."""
    return AutoTokenizer.from_pretrained(name)


@cache
def load_language_model(name: str = DISTILGPT2) -> Any:
    """A next-token model for inference only: no dropout, no gradients."""
    model: Any = AutoModelForCausalLM.from_pretrained(name)
    return model.eval().requires_grad_(False)
