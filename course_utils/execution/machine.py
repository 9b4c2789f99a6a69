"""Where an answer may work for the student and fail in grading, through no fault of its own."""

import ast
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from importlib import metadata
from pathlib import PurePosixPath

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from course_utils.colab import DISTRIBUTION
from course_utils.execution.code import Code
from course_utils.execution.outline import INSTALL
from course_utils.execution.sandbox.session import Reply
from course_utils.execution.statements import UNPARSABLE, Statement

OLDEST_PYTHON = (3, 11)
MAX_LINE = 1_000  # The pattern below is slow on a longer line.
# All that Python's grammar has gained from 3.12 to 3.14, as it looks in a line that an older one refuses.
NEWER_SYNTAX = re.compile(
    r"""
    \b(def|class)\s+\w+\s*\[ | ^\s*type\s+\w+\s*[\[=]    # type parameters and aliases
    | (?i:\b(f|rf|fr))(?P<quote>["'])((?!(?P=quote)).)*  # an f-string,
      (?<!\{)\{(?!\{)[^}]*((?P=quote)|\\|\s\#|$)         # whose field has that quote, an escape or a break
    | (?i:\b(t|rt|tr))["']                               # template strings
    | ^\s*except\*?\s+[\w.]+\s*,                         # several exceptions without brackets
    """,
    re.VERBOSE,
)
WRITES_FILE = re.compile(r"\A\s*%%(?:writefile|file)\s+(?:-a\s+)?['\"]?([^\s'\"]+)")


def machine_warnings(
    code: Code,
    name: str,
    failed: Mapping[Statement, Reply | None],
    replies: Sequence[Reply],
    check: Reply | None,
) -> list[str]:
    """For an exercise that lost marks. `failed` has the statements that it needs, and how each failed."""
    found = []
    for statement, reply in failed.items():
        if is_newer_syntax(statement):
            version = "{}.{}".format(*sys.version_info)
            found.append(f"{statement.place} looks like syntax that is newer than Python {version}")
        elif reply and (reply.lack or reply.stopped):
            found.append(f"{statement.place}: {reply.lack or reply.hint}")
    found += [reply.lack for reply in replies if reply.lack]
    if not found and check and not check.ok and any(name in cell.passed for cell in code.cells):
        found.append("the saved notebook shows its check passing, and here the check fails")
    return list(dict.fromkeys(found))[:3]


def is_newer_syntax(statement: Statement) -> bool:
    return bool(NEWER_SYNTAX.search(statement.error_line[:MAX_LINE]))


def warnings_for_students(code: Code) -> Iterator[str]:
    """What runs on this machine, or may, and cannot be counted on in grading."""
    opening = {cell.number for cell in code.cells if cell.id == INSTALL}
    local = local_modules(code)
    for statement in (s for s in code.statements if s.cell not in opening):
        for module in sorted(statement.modules):
            if module.partition(".")[0] not in local and not _grading_has(module):
                yield (
                    f"{statement.place} imports {module}, which grading won't have. "
                    "An answer that needs it loses its marks."
                )
        if not statement.error and not _parses_everywhere(statement.source):
            version = "{}.{}".format(*OLDEST_PYTHON)
            yield f"{statement.place} has syntax that is newer than Python {version}, which grading may use."


def local_modules(code: Code) -> set[str]:
    """Name the modules that are among the assignment's data, or that a `%%writefile` cell writes."""
    written = [match[1] for cell in code.own_cells if (match := WRITES_FILE.match(cell.source))]
    return {PurePosixPath(file).parts[0].removesuffix(".py") for file in [*written, *code.outline.files]}


def _grading_has(module: str) -> bool:
    top, *below = module.split(".")
    if top == "course_utils":
        return below[:1] in ([], ["checks"])
    return (
        top in {*sys.stdlib_module_names, "__main__", "torch", "numpy"} or top in _installed_with_the_course()
    )


@cache
def _installed_with_the_course() -> set[str]:
    """The modules of the course's requirements, and of theirs."""
    seen, waiting = set(), [DISTRIBUTION]
    while waiting:
        if (name := canonicalize_name(waiting.pop())) not in seen:
            seen.add(name)
            lines = [line for found in metadata.distributions(name=name) for line in found.requires or []]
            required = map(Requirement, lines)
            waiting += [r.name for r in required if not r.marker or r.marker.evaluate({"extra": ""})]
    owners = metadata.packages_distributions().items()
    return {module for module, names in owners if set(map(canonicalize_name, names)) <= seen} - {"autograder"}


def _parses_everywhere(source: str) -> bool:
    """`feature_version` does not see an f-string that reuses its own quote, so that is looked for."""
    try:
        tree = ast.parse(source, "<student>", feature_version=OLDEST_PYTHON)
    except UNPARSABLE:
        return False
    if sys.version_info[:2] == OLDEST_PYTHON:
        return True
    strings = (
        ast.get_source_segment(source, n) or "" for n in ast.walk(tree) if isinstance(n, ast.JoinedStr)
    )
    return not any(NEWER_SYNTAX.match(text) for text in strings)
