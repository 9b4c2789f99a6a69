"""What the course's notebooks import. Figures and models load only when their modules are asked for."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from course_utils.checks import check, progress

__all__ = ["check", "progress"]

if os.environ.get("NBGRADER_VALIDATING"):
    import_module("course_utils.work.nbgrader_validate").repeat_failed_checks()


def __getattr__(name: str) -> Any:
    # torch takes seconds to import, and `course --help` has no use for it.
    if name in __all__:
        return getattr(import_module("course_utils.checks"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
