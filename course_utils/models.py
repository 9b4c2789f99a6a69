"""The pretrained models and tokenizers that lessons use, loaded once and without download chatter."""

import inspect
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import torch
from transformers import AutoModel, AutoModelForCausalLM, AutoTokenizer, DynamicCache, PreTrainedTokenizerFast
from transformers.utils import logging

from course_utils.errors import CourseError

DISTILGPT2 = "distilbert/distilgpt2"
GPT2 = "openai-community/gpt2"
BERT = "google-bert/bert-base-uncased"
ROBERTA = "FacebookAI/roberta-base"
DISTILROBERTA = "distilbert/distilroberta-base"
SMOLLM = "HuggingFaceTB/SmolLM2-135M-Instruct"
XLMR = "FacebookAI/xlm-roberta-base"  # Lessons need only its tokenizer.
DECODERS = (DISTILGPT2, GPT2, SMOLLM)
MODELS = (*DECODERS, BERT, ROBERTA, DISTILROBERTA)

MISSING = (
    "is not on this machine, and could not be downloaded. "
    "Connect to the internet and run `course fetch` once; after that the course runs offline."
)

logging.disable_progress_bar()


@cache
def load_tokenizer(name: str = DISTILGPT2) -> Any:
    """The tokenizer of a model on the Hugging Face hub. Callers share it, so copy it before you change it."""
    # The class that AutoTokenizer picks for SmolLM2 drops the step that splits numbers into digits.
    tokenizer = _load(PreTrainedTokenizerFast if name == SMOLLM else AutoTokenizer, name)
    # Offline, with a model in the cache but not its vocabulary, transformers makes an empty tokenizer.
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise CourseError(f"The tokenizer of {name} {MISSING}")
    return tokenizer


@cache
def load_language_model(name: str = DISTILGPT2) -> Any:
    """A next-token model for inference only: no dropout, no gradients, and float32, which suits a CPU."""
    return _load(AutoModelForCausalLM, name, dtype=torch.float32).eval().requires_grad_(False)


def cached_step(model: Any) -> Callable[[torch.Tensor], Any]:
    """A function that runs the model on more ids of one text, and keeps their keys and values."""
    # transformers renamed this argument within version 5.
    name = "cache" if "cache" in inspect.signature(model.forward).parameters else "past_key_values"
    return partial(model, use_cache=True, **{name: DynamicCache(config=model.config)})


def download(name: str) -> None:
    """Put a model and its tokenizer in the Hugging Face cache."""
    logging.set_verbosity_error()  # or it lists the weights of the head, which AutoModel leaves out
    load_tokenizer(name)
    _load(AutoModelForCausalLM if name in DECODERS else AutoModel, name)


def _load(kind: Any, name: str, **options: Any) -> Any:
    try:
        return kind.from_pretrained(name, **options)
    except (OSError, ValueError) as error:
        raise CourseError(f"The model {name} {MISSING}\nThe cause: {error}") from None
