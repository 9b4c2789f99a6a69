"""`python -m autograder.gradescope grade|verify ROOT`, as run_autograder and setup.sh call it."""

import signal
import sys
import time
import traceback
from pathlib import Path

from autograder.gradescope import notices
from course_utils.errors import CourseError


class OutOfTime(BaseException):
    """Not an `Exception`, so that nothing on its way takes it for a fault of the student's."""


def main(job: str, root: Path) -> None:
    began = time.monotonic()
    if job == "verify":
        from autograder.gradescope.run import verify

        try:
            return verify(root)
        except (CourseError, OSError) as error:
            sys.exit(f"error: {error}")
    signal.signal(signal.SIGTERM, _out_of_time)
    try:
        from autograder.gradescope.run import grade

        results = grade(root, began)
    except BaseException:
        results = notices.unfinished(traceback.format_exc())
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    notices.write(root / "results" / "results.json", results)


def _out_of_time(*_: object) -> None:
    raise OutOfTime("The run was ended, shortly before Gradescope's timeout.")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
