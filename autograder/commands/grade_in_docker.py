"""`course grade --docker`: run the same command in a container."""

from pathlib import Path

from autograder.commands.grade_options import GradeOptions
from autograder.docker.container import GradingContainer
from autograder.settings import open_course


def grade_in_docker(name: str, options: GradeOptions) -> int:
    """Mount the files that `options` names, grade in the container, and return its exit status."""
    container = GradingContainer(open_course(Path.cwd()))
    path = [container.mount_input(options.path)] if options.path else []
    values = {
        "roster": options.roster and container.mount_input(options.roster),
        "teams": options.teams and container.mount_input(options.teams),
        "out": container.mount_output(options.csv),
        "column": options.column,
        "student": options.student,
        "sent-at": options.sent_at and options.sent_at.astimezone().isoformat(),
        "jobs": options.jobs,
    }
    args = [f"--{option}={value}" for option, value in values.items() if value]
    args += ["--force"] if options.force else []
    # A configuration that allows uncontained code on this machine must not allow it in the container too.
    args += ["--no-require-containment" if options.require_containment is False else "--require-containment"]
    return container.run(["grade", *args, "--", name, *path])
