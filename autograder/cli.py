"""The instructor's commands, added to the students'."""

from autograder.audit_command import audit
from autograder.build_command import build
from autograder.grade_command import grade
from autograder.handout_command import init, kit
from course_utils.cli import app

__all__ = ["app"]

app.command()(build)
app.command()(audit)
app.command()(grade)
app.command()(kit)
app.command()(init)
