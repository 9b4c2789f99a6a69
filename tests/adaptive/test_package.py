"""Test that our subpackage `tokenizers` does not hide the Hugging Face library of that name."""

import importlib
import pkgutil

import tokenizers

from course_utils import adaptive


def test_every_module_gets_the_tokenizer_class_of_hugging_face():
    names = [module.name for module in pkgutil.walk_packages(adaptive.__path__, "course_utils.adaptive.")]
    classes = {getattr(importlib.import_module(name), "Tokenizer", None) for name in names}
    assert classes == {None, tokenizers.Tokenizer}
    assert adaptive.tokenizers is not tokenizers
