"""Fine-tuning runs that test adaptive tokenization, and their tables. Start with plan.py."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
# The course's own results: inside the package once it is installed, and beside it in a clone.
COURSE_RESULTS = _PACKAGE / "results" if (_PACKAGE / "results").is_dir() else _PACKAGE.parent / "results"
USER_RESULTS = Path("my-results")
