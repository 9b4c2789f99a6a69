"""Save an assignment and its limits as files, so that Gradescope needs no course folder."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from nbformat import from_dict

from autograder.assignment import Assignment
from autograder.gradescope.limits import GradescopeLimits
from course_utils.execution.cells import read_cells
from course_utils.execution.outline import outline
from course_utils.execution.sandbox.session import Limits, Setup

BUNDLE_FOLDER, INDEX_FILE = "assignment", "assignment.json"


@dataclass(frozen=True)
class Bundle:
    """Everything that the grader needs on Gradescope, besides its own code."""

    assignment: Assignment
    limits: Limits  # For one test or one cell.
    container: GradescopeLimits  # For the whole run.

    def files(self) -> dict[str, bytes]:
        """Return the bundle as file contents, by their paths below its folder."""
        assignment, setup = self.assignment, self.assignment.setup
        index = {
            "name": assignment.name,
            "limits": asdict(self.limits),
            "host": asdict(self.container),
            "others": {name: sorted(names) for name, names in assignment.others.items()},
            "tests_digest": assignment.tests_digest,
            "data": list(setup.files),
            "checks": list(setup.checks),
            "notebooks": [assignment.master, assignment.release, assignment.template],
        }
        master = assignment.master_path
        return {
            INDEX_FILE: json.dumps(index, indent=1).encode(),
            master.relative_to(assignment.root).as_posix(): master.read_bytes(),
            **{f"data/{name}": content for name, content in setup.files.items()},
            **{f"checks/{name}": content for name, content in setup.checks.items()},
        }

    @classmethod
    def read(cls, folder: Path) -> Self:
        """Read the bundle whose `files` were written to `folder`."""
        index = json.loads((folder / INDEX_FILE).read_bytes())
        master, release, template = map(from_dict, index["notebooks"])
        data = {name: (folder / "data" / name).read_bytes() for name in index["data"]}
        checks = {name: (folder / "checks" / name).read_bytes() for name in index["checks"]}
        others = {name: set(exercises) for name, exercises in index["others"].items()}
        layout = outline(read_cells(json.dumps(release).encode()), data)
        setup = Setup(layout.setup, data, checks)
        assignment = Assignment(
            index["name"], folder, master, release, template, layout, setup, others, index["tests_digest"]
        )
        return cls(assignment, Limits(**index["limits"]), GradescopeLimits(**index["host"]))
