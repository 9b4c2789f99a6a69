"""The pretrained models and tokenizers that lessons use, loaded once and without download chatter."""

from functools import cache
from typing import Any

from transformers import AutoModel, AutoModelForCausalLM, AutoTokenizer
from transformers.utils import logging

from course_utils.errors import CourseError

DISTILGPT2 = "distilbert/distilgpt2"
GPT2 = "openai-community/gpt2"
BERT = "google-bert/bert-base-uncased"
ROBERTA = "FacebookAI/roberta-base"
DISTILROBERTA = "distilbert/distilroberta-base"
MODELS = (DISTILGPT2, GPT2, BERT, ROBERTA, DISTILROBERTA)
XLMR = "FacebookAI/xlm-roberta-base"  # for experiments alone

MISSING = (
    "is not on this machine, and could not be downloaded. "
    "Connect to the internet and run `course fetch` once; after that the course runs offline."
)

logging.disable_progress_bar()


@cache
def load_tokenizer(name: str = DISTILGPT2) -> Any:
    """The tokenizer of a model on the Hugging Face hub. Callers share it, so copy it before you change it."""
    tokenizer = _load(AutoTokenizer, name)
    # Offline, with a model in the cache but not its vocabulary, transformers makes an empty tokenizer.
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise CourseError(f"The tokenizer of {name} {MISSING}")
    return tokenizer


@cache
def load_language_model(name: str = DISTILGPT2) -> Any:
    """A next-token model for inference only: no dropout, no gradients."""
    return _load(AutoModelForCausalLM, name).eval().requires_grad_(False)


def download(name: str) -> None:
    """Put a model and its tokenizer in the Hugging Face cache."""
    logging.set_verbosity_error()  # or it lists the weights of the head, which AutoModel leaves out
    load_tokenizer(name)
    _load(AutoModelForCausalLM if name in (DISTILGPT2, GPT2) else AutoModel, name)


def _load(kind: Any, name: str) -> Any:
    try:
        return kind.from_pretrained(name)
    except OSError as error:
        raise CourseError(f"The model {name} {MISSING}\nThe cause: {error}") from None
