"""A course folder's settings, from the same files as plain `nbgrader` reads."""

import logging
from pathlib import Path

from nbgrader.apps import NbGrader
from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange.default import Exchange
from nbgrader.preprocessors import NbGraderPreprocessor
from sqlalchemy import make_url
from traitlets import Bool, Enum, Float, Integer, List, Unicode

from course_utils.errors import CourseError
from course_utils.execution.sandbox.launch import METHODS, Launcher, shared_launcher
from course_utils.execution.sandbox.session import Limits

log = logging.getLogger(__name__)
log.setLevel(logging.ERROR)


class RunTests(NbGraderPreprocessor):
    """The settings of grading. A released nbgrader_config.py also lists it as a step, which does nothing."""

    seconds = Float(10, help="For one test, or one statement. A whole cell gets six times as long.").tag(
        config=True
    )
    megabytes = Integer(2048, help="Memory for one worker.").tag(config=True)
    methods = List(Enum(METHODS), list(METHODS), help="The first that works is used.").tag(config=True)
    require_containment = Bool(
        True, help="Refuse to run students' code on a machine that cannot contain it."
    ).tag(config=True)
    hide = List(Unicode(), help="More folders to keep from students' code.").tag(config=True)

    def preprocess(self, nb: object, resources: object) -> tuple[object, object]:
        return nb, resources

    @property
    def limits(self) -> Limits:
        return Limits(self.seconds, self.megabytes)

    def launcher(self, course: CourseDirectory) -> Launcher:
        """Return the launcher for students' code."""
        private, methods = self._private(course), tuple(self.methods)
        return shared_launcher(private, methods, require_containment=self.require_containment)

    def launcher_for_masters(self, course: CourseDirectory) -> Launcher:
        """Return a launcher for the instructor's own code, which is contained only where that is possible."""
        return shared_launcher(self._private(course), tuple(self.methods), require_containment=False)

    def _private(self, course: CourseDirectory) -> list[Path]:
        exchange = self.config.get("Exchange", {}).get("root", Exchange.root.default())
        steps = (course.source_directory, course.submitted_directory, course.autograded_directory)
        marks = (course.feedback_directory, make_url(course.db_url).database or "")
        return [Path(course.root, path) for path in ("", *steps, *marks, exchange, *self.hide)]


def open_course(root: Path) -> CourseDirectory:
    """`root` is the current folder, where nbgrader looks for its configuration."""
    if not (root / "nbgrader_config.py").is_file():
        raise CourseError(f"{root} has no nbgrader_config.py. Run this in the course folder.")
    app = NbGrader(log=log)
    app.load_config_file()
    return CourseDirectory(config=app.config, log=log)
