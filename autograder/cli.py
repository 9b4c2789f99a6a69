"""The full `course` command: the students' commands, and the instructor's."""

from autograder.commands.audit import audit
from autograder.commands.build import build
from autograder.commands.extend import extend
from autograder.commands.grade import grade
from autograder.commands.gradescope import gradescope
from autograder.commands.init import init
from autograder.commands.kit import kit
from autograder.commands.marks import marks
from autograder.commands.site import site
from course_utils.cli import app

app.command()(build)
app.command()(audit)
app.command()(grade)
app.command()(extend)
app.command()(marks)
app.command()(gradescope)
app.command()(kit)
app.command()(site)
app.command()(init)
