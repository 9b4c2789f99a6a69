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


def in_image(image, mounts, folder, variables, command):
    words = ["bwrap", "--bind", STORE / image, "/", "--dev", "/dev", "--proc", "/proc", "--cap-add", "ALL"]
    words += ["--unshare-pid", "--unshare-net", "--perms", "1777", "--tmpfs", "/tmp"]
    for path in {"/usr", "/bin", "/lib", "/lib64", "/etc", sys.prefix, sys.base_prefix}:
        (STORE / image / path.lstrip("/")).mkdir(parents=True, exist_ok=True)
        words += ["--ro-bind-try", path, path]
    for name in ("autograder", "course_utils"):  # The real base image has neither.
        if (installed := Path(sysconfig.get_path("purelib"), name)).is_dir():
            words += ["--perms", "700", "--tmpfs", installed]
    words += ["--ro-bind", LIKE_DOCKER, "/like_docker.py", *mounts, "--chdir", folder]
    words += [sys.executable, "/like_docker.py", *os.environ.get("FAKE_KERNEL", "").split(), *command]
    path = f"{Path(sys.executable).parent}:{os.defpath}"
    return subprocess.run(words, env={"PATH": path, **variables}).returncode


def build(image, context):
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
                assert not in_image(image, [], settings["WORKDIR"], settings["ENV"], ["sh", "-c", step])
    (STORE / f"{image}.json").write_text(json.dumps(settings))


def run(options):
    settings, mounts = json.loads((STORE / f"{options.image}.json").read_text()), []
    for fields in csv.reader(options.mount):
        mount = dict(field.partition("=")[::2] for field in fields)
        mounts += ["--ro-bind" if "readonly" in mount else "--bind", mount["source"], mount["target"]]
    variables = settings["ENV"] | dict(pair.split("=", 1) for pair in options.env)
    return in_image(options.image, mounts, options.workdir, variables, settings["ENTRYPOINT"] + options.words)


def main(verb, *words):
    if verb == "image":
        return 0 if (STORE / f"{words[-1]}.json").exists() else 1
    if verb == "build":
        build(words[words.index("--tag") + 1], Path(words[-1]))
    if verb == "run":
        parser = argparse.ArgumentParser()
        for flag in ("--rm", "--init"):
            parser.add_argument(flag, action="store_true")
        for option in ("--env", "--mount"):
            parser.add_argument(option, action="append")
        parser.add_argument("--network", choices=["none"], required=True)
        parser.add_argument("--workdir")
        parser.add_argument("image")
        parser.add_argument("words", nargs=argparse.REMAINDER)
        return run(parser.parse_args(words))
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
