"""A stand-in for the `docker` program: it replays the Dockerfile in a folder, and runs that with bubblewrap.

The base image is this machine's /usr and Python. Steps that call pip are left out, since that Python has the
packages. Images are kept in the folder $FAKE_DOCKER, and $FAKE_KERNEL holds options for like_docker.py.
"""

import argparse
import csv
import json
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

STORE = Path(os.environ["FAKE_DOCKER"])
LIKE_DOCKER = Path(__file__).with_name("like_docker.py")


def run_in_image(image, mounts, folder, variables, command):
    """Run a command with the image's folder as its root, and return the exit status."""
    args = ["bwrap", "--bind", STORE / image, "/", "--dev", "/dev", "--proc", "/proc", "--cap-add", "ALL"]
    args += ["--unshare-pid", "--unshare-net", "--perms", "1777", "--tmpfs", "/tmp"]
    for path in {"/usr", "/bin", "/lib", "/lib64", "/etc", sys.prefix, sys.base_prefix}:
        (STORE / image / path.lstrip("/")).mkdir(parents=True, exist_ok=True)
        args += ["--ro-bind-try", path, path]
    for name in ("autograder", "course_utils"):  # The real base image has neither.
        if (installed := Path(sysconfig.get_path("purelib"), name)).is_dir():
            args += ["--perms", "700", "--tmpfs", installed]
    args += ["--ro-bind", LIKE_DOCKER, "/like_docker.py", *mounts, "--chdir", folder]
    args += [sys.executable, "/like_docker.py", *os.environ.get("FAKE_KERNEL", "").split(), *command]
    path = f"{Path(sys.executable).parent}:{os.defpath}"
    return subprocess.run(args, env={"PATH": path, **variables}).returncode


def build(image, context):
    """Follow the Dockerfile's instructions in a new folder, as `docker build` would."""
    (root := STORE / image).mkdir()
    settings = {"ENV": {}}
    for line in (context / "Dockerfile").read_text().replace("\\\n", "").splitlines():
        instruction, _, rest = line.partition(" ")
        if instruction == "WORKDIR":
            (folder := root / rest.lstrip("/")).mkdir(parents=True, exist_ok=True)
            settings["WORKDIR"] = rest
        elif instruction == "COPY":
            *patterns, target = rest.split()
            for source in (source for pattern in patterns for source in context.glob(pattern)):
                (shutil.copytree if source.is_dir() else shutil.copy)(source, folder / target)
        elif instruction == "ENV":
            settings["ENV"] |= dict(pair.split("=") for pair in rest.split())
        elif instruction == "ENTRYPOINT":
            settings["ENTRYPOINT"] = json.loads(rest)
        elif instruction == "RUN":
            for step in (step for step in rest.split("&&") if " pip " not in step):
                assert not run_in_image(image, [], settings["WORKDIR"], settings["ENV"], ["sh", "-c", step])
    (STORE / f"{image}.json").write_text(json.dumps(settings))


def run(options):
    """Start the image's entry point, as `docker run` would."""
    settings, mounts = json.loads((STORE / f"{options.image}.json").read_text()), []
    for fields in csv.reader(options.mount):
        mount = dict(field.partition("=")[::2] for field in fields)
        mounts += ["--ro-bind" if "readonly" in mount else "--bind", mount["source"], mount["target"]]
    variables = settings["ENV"] | dict(pair.split("=", 1) for pair in options.env)
    return run_in_image(
        options.image, mounts, options.workdir, variables, settings["ENTRYPOINT"] + options.args
    )


def main(subcommand, *args):
    """Carry out a `docker` command. Unknown ones, such as `info`, succeed and do nothing."""
    if subcommand == "image":
        return 0 if (STORE / f"{args[-1]}.json").exists() else 1
    if subcommand == "build":
        build(args[args.index("--tag") + 1], Path(args[-1]))
    if subcommand == "run":
        parser = argparse.ArgumentParser()
        for flag in ("--rm", "--init"):
            parser.add_argument(flag, action="store_true")
        for option in ("--env", "--mount"):
            parser.add_argument(option, action="append")
        parser.add_argument("--network", choices=["none"], required=True)
        parser.add_argument("--workdir")
        parser.add_argument("image")
        parser.add_argument("args", nargs=argparse.REMAINDER)
        return run(parser.parse_args(args))
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
