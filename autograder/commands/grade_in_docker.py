"""`course grade --docker`: the same command, run in a container."""

from pathlib import Path

from autograder.commands.grade_options import Options
from autograder.docker.container import Container
from autograder.settings import open_course


def grade_in_docker(name: str, options: Options) -> int:
    """Mount the files that `options` names, grade in the container, and return its exit status."""
    container = Container(open_course(Path.cwd()))
    path = [container.reads(options.path)] if options.path else []
    values = {
        "roster": options.roster and container.reads(options.roster),
        "teams": options.teams and container.reads(options.teams),
        "out": container.writes(options.csv),
        "column": options.column,
        "student": options.student,
        "sent-at": options.sent_at and options.sent_at.astimezone().isoformat(),
        "jobs": options.jobs,
    }
    words = [f"--{option}={value}" for option, value in values.items() if value]
    words += ["--force"] if options.force else []
    # A line in the configuration that was meant for this machine is no consent for the container.
    words += ["--no-require-containment" if options.require_containment is False else "--require-containment"]
    return container.run(["grade", *words, "--", name, *path])
