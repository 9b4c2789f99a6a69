"""The format of results.json. This module imports no library, so it can report one that fails to import."""

import re
from typing import Any

Results = dict[str, Any]  # The whole file.
TestEntry = dict[str, Any]  # One item of its list "tests".

MAX_LENGTH = 20_000
UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
NO_MARK = "NOT GRADED. The 0 that Gradescope shows is not your mark."


def clean_text(text: str) -> str:
    r"""Cut a long text, and replace the characters that cannot be shown.

    >>> clean_text("a\0b\ud800\n")
    'a?b?\n'
    """
    return UNPRINTABLE.sub("?", text if len(text) <= MAX_LENGTH else text[:MAX_LENGTH] + "\n[cut here]")


def make_entry(name: str, output: str, visibility: str, *, passed: bool, **more: object) -> TestEntry:
    """Make one entry, which Gradescope shows as plain text."""
    texts = {"name": clean_text(name), "output": clean_text(output)}
    formats = {"name_format": "text", "output_format": "text"}
    return {**texts, "visibility": visibility, **formats, "status": "passed" if passed else "failed", **more}


def make_results(status: str, output: str, entries: list[TestEntry], score: float = 0) -> Results:
    """Make the file's content. `status` is as in marks.csv. Gradescope has no empty score, so 0 is used."""
    return {
        "score": score,
        "output": clean_text(output),
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "visibility": "visible",
        "stdout_visibility": "hidden",
        "extra_data": {"status": status},
        "tests": entries,
    }


def ungradable_results(cause: str) -> Results:
    """Tell the student why their file could not be graded."""
    output = f"{NO_MARK} Your file could not be graded: {cause}.\nSubmit the assignment's .ipynb file again."
    return make_results("needs-review", output, [make_entry("Not graded", output, "visible", passed=False)])


def grader_failure_results(error: str) -> Results:
    """Tell the student that the grader failed. Only staff see `error`, which may quote a hidden test."""
    output = f"{NO_MARK} The autograder did not finish. Tell your instructor, who can grade this file again."
    entries = [
        make_entry("Not graded: the autograder failed", output, "visible", passed=False),
        make_entry("For staff: why the autograder failed", error[-MAX_LENGTH:], "hidden", passed=False),
    ]
    return make_results("needs-review", output, entries)
