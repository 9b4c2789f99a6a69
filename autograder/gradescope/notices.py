"""results.json for work that has no mark. It needs no library, so it can report one that fails to import."""

import json
import re
from pathlib import Path
from typing import Any

from course_utils.atomic_write import write_atomically

Results = dict[str, Any]
Entry = dict[str, Any]

MAX_TEXT = 20_000
NOT_TEXT = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
NO_MARK = "NOT GRADED. The 0 that Gradescope shows is not your mark."
OUR_FAULT = f"{NO_MARK} The autograder did not finish. Tell your instructor, who can grade this file again."


def plain(text: str) -> str:
    r"""
    >>> plain("a\0b\ud800\n")
    'a?b?\n'
    """
    return NOT_TEXT.sub("?", text if len(text) <= MAX_TEXT else text[:MAX_TEXT] + "\n[cut here]")


def entry(name: str, output: str, visibility: str, **more: Any) -> Entry:
    formats = {"name_format": "text", "output_format": "text"}
    return {"name": plain(name), "output": plain(output), "visibility": visibility, **formats, **more}


def results(status: str, output: str, tests: list[Entry], score: float = 0) -> Results:
    """`status` is one of the CSV's. Gradescope has no way to say that there is no score."""
    return {
        "score": score,
        "output": plain(output),
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "visibility": "visible",
        "stdout_visibility": "hidden",
        "extra_data": {"status": status},
        "tests": tests,
    }


def ungradable(cause: str) -> Results:
    output = f"{NO_MARK} Your file could not be graded: {cause}.\nSubmit the assignment's .ipynb file again."
    return results("needs-review", output, [entry("Not graded", output, "visible", status="failed")])


def unfinished(why: str) -> Results:
    """`why` is for staff alone, since a traceback may quote a hidden test."""
    tests = [
        entry("Not graded: the autograder failed", OUR_FAULT, "visible", status="failed"),
        entry("For staff: why the autograder failed", why[-MAX_TEXT:], "hidden", status="failed"),
    ]
    return results("needs-review", OUR_FAULT, tests)


def write(path: Path, content: Results) -> None:
    write_atomically(path, json.dumps(content, indent=1))
