"""What the course's notebooks import. Figures and models load only when their modules are asked for."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from course_utils.checks import check

__all__ = ["check"]


def __getattr__(name: str) -> Any:
    # torch takes seconds to import, and `course --help` has no use for it.
    if name == "check":
        from course_utils.checks import check

        return check
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
