"""An assignment and its limits as files, so that grading needs no course folder and no configuration."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from nbformat import from_dict

from autograder.assignment import Assignment
from autograder.gradescope.host import Host
from course_utils.execution.cells import read_cells
from course_utils.execution.outline import outline
from course_utils.execution.sandbox.session import Limits, Setup

FOLDER = "assignment"
INDEX = "assignment.json"


@dataclass(frozen=True)
class Bundle:
    assignment: Assignment
    limits: Limits
    host: Host

    def files(self) -> dict[str, bytes]:
        """By their paths below the folder that `read` is given."""
        assignment, setup = self.assignment, self.assignment.setup
        index = {
            "name": assignment.name,
            "limits": asdict(self.limits),
            "host": asdict(self.host),
            "others": {name: sorted(names) for name, names in assignment.others.items()},
            "tests_digest": assignment.tests_digest,
            "data": list(setup.files),
            "checks": list(setup.checks),
            "notebooks": [assignment.master, assignment.release, assignment.template],
        }
        master = assignment.master_path
        return {
            INDEX: json.dumps(index, indent=1).encode(),
            master.relative_to(assignment.root).as_posix(): master.read_bytes(),
            **{f"data/{name}": content for name, content in setup.files.items()},
            **{f"checks/{name}": content for name, content in setup.checks.items()},
        }

    @classmethod
    def read(cls, folder: Path) -> Self:
        index = json.loads((folder / INDEX).read_bytes())
        master, release, template = map(from_dict, index["notebooks"])
        data = {name: (folder / "data" / name).read_bytes() for name in index["data"]}
        checks = {name: (folder / "checks" / name).read_bytes() for name in index["checks"]}
        shape = outline(index["name"], read_cells(json.dumps(release).encode()), data)
        assignment = Assignment(
            index["name"],
            folder,
            master,
            release,
            template,
            shape,
            Setup(shape.setup, data, checks),
            {name: set(names) for name, names in index["others"].items()},
            index["tests_digest"],
        )
        return cls(assignment, Limits(**index["limits"]), Host(**index["host"]))
