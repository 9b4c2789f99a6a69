"""Review flags: signs that marks may not have been earned. They are for the instructor, and change no mark.

An answer cannot reach its tests, which leaves two ways to cheat. It can know the tests' cases by heart, which
shows on new ones. And it can hide a ruled-out call, since the watch for those has to run in the student's own
process. That takes parts of Python which no exercise needs, and the notebook's text is searched for them.
"""

import re
import unicodedata
from collections.abc import Iterator, Mapping

from autograder.assignment import Assignment
from course_utils.execution.code import Code
from course_utils.execution.judge import Verdict

MODULES = (
    "gc|ctypes|_?thread|threading|concurrent|multiprocessing|asyncio|signal|inspect|builtins|marshal|pickle"
)
TAMPERING = re.compile(
    rf"""
    # The grader's own code, and the interpreter's.
    \bcourse_utils\s*\.\s*(?:checks|execution)\b
    | \bcourse_utils\s+(?:as\b|import\b[\w\s,(]{{0,200}}?\b(?:checks|execution)\b)
    | \b(?:import|from)\s+(?:[\w.]+(?:\s+as\s+\w+)?\s*,\s*){{0,20}}(?:{MODULES})\b
    | \b(?:setprofile|settrace|monitoring|_getframe|meta_path|[gt][ib]_frame|f_back|f_globals)\b
    | \bsys\s*\.\s*modules\b
    | \b__(?:globals|builtins|subclasses|code|closure|dict|class|getattribute|import|del)__\b
    # Code or names that are put together as it runs.
    | (?<![\w.])(?:exec|eval|compile|vars|globals|locals)\s*[(,)]
    | \b(?:[gs]etattr\b(?!\(\s*[\w.]+\s*,\s*["']\w+["']\s*[,)])|attrgetter|methodcaller|get_ipython)
    | \bimport_module\b(?!\("(?:google\.colab\.files|course_utils\.(?:colab|work\.startup))"\))
    # Another thread or process, which is not watched.
    | \b(?:fork|Popen|popen|posix_spawnp?|Thread|\w*Pool(?:Executor)?|Parallel)\s*\(
    # Ways past torch's function modes.
    | \btorch\s*\.\s*(?:_\w+|overrides|library|utils\s*\.\s*_\w+) | \b__torch_(?:function|dispatch)__\b
    | \b(?:as_subclass|_make_subclass|apply_|map_)\s*\(
    | \bclass\s+\w+\s*\([\w\s.]{{0,40}}\b(?:Tensor|Parameter)\b
    | \b(?:torch|Tensor|sys|re|json|contextlib)(?:\s*\.\s*\w+){{1,6}}\s*=(?!=)
    """,
    re.VERBOSE,
)
HARMLESS = ("torch.__version__", "torch.backends")
# One with a quote in it is left, since it may be part of a string.
COMMENT = re.compile(r"^([^#'\"\n]*)#[^'\"\n]*$", re.MULTILINE)


def review_flags(assignment: Assignment, code: Code, verdicts: Mapping[str, Verdict]) -> list[str]:
    """Return a note for each sign that the notebook's marks were not earned."""
    flags = [
        f"{name}: earns marks, but fails most basic cases that were drawn anew"
        for name, verdict in verdicts.items()
        if verdict.fails_new_cases
    ]
    has_marks = any(reply.ok for verdict in verdicts.values() for reply in verdict.replies)
    if has_marks and (found := next(_tampering(assignment, code), None)):
        flags.append(f"cell {found[0]} has `{found[1]}`, with which an answer could hide a ruled-out call")
    return flags


def _tampering(assignment: Assignment, code: Code) -> Iterator[tuple[int, str]]:
    """Yield each suspect piece of code, with its cell. Strings are searched too, since a magic runs them."""
    given = {line for cell in assignment.template.cells for line in cell.source.splitlines()}
    for cell in code.own_cells:
        source = "\n".join(line for line in cell.source.splitlines() if line not in given)
        # Python reads "ｅｘｅｃ" as "exec", and joins a line that ends in a backslash to the next.
        source = COMMENT.sub(r"\1", unicodedata.normalize("NFKC", source))
        for match in TAMPERING.finditer(source.replace("\\\n", " ")):
            if not match[0].startswith(HARMLESS):
                yield cell.number, " ".join(match[0].rstrip("(,) =").split())[:60]
