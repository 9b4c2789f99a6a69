"""Read by `course` and by plain `nbgrader`, so that both release and mark in the same way."""

import os
import sysconfig

from nbgrader.converters import GenerateAssignment
from nbgrader.preprocessors import SaveCells

c = get_config()  # noqa: F821 (traitlets supplies it)

# nbgrader creates a gradebook by running `alembic`, which is on the path only in an activated environment.
os.environ["PATH"] = os.pathsep.join([os.environ.get("PATH", ""), sysconfig.get_path("scripts")])

c.GenerateAssignment.preprocessors = [
    "autograder.plugins.release.LintMaster",
    "autograder.plugins.release.AddPoints",
    *(
        "autograder.plugins.release.UpdateCells" if step is SaveCells else step
        for step in GenerateAssignment.preprocessors.default()
    ),
    "autograder.plugins.release.StripExtras",
    "autograder.plugins.release.AddOpening",
]
c.GenerateAssignment.post_convert_hook = "autograder.plugins.release.remove_strays"
# release/ is committed. Without this, a fresh clone would skip it and leave the gradebook empty.
c.GenerateAssignment.force = True

# Grading: rebuild each submission from the release, run its tests in a contained process, save the marks.
c.Autograde.exporter_class = "autograder.plugins.autograde.SubmissionExporter"
c.Autograde.sanitize_preprocessors = ["nbgrader.preprocessors.ClearOutput"]
c.Autograde.autograde_preprocessors = ["autograder.plugins.autograde.SaveMarks"]
c.RunTests.seconds = 10
c.RunTests.megabytes = 2048

c.GenerateFeedback.exporter_class = "autograder.plugins.results.FeedbackExporter"
c.GenerateFeedback.preprocessors = []
# Pages are cheap, and an old one would not have the latest manual marks.
c.GenerateFeedback.force = True

c.ExportApp.plugin_class = "autograder.plugins.results.MarksExport"
