#!/bin/bash
# Put Wine, Windows' Python and the course's Windows wheels in the folder $WINE_DIR. Run it in the clone.
# A part that is complete is kept. The first run needs root, debootstrap, bubblewrap and micromamba.
set -euo pipefail
mkdir -p "$WINE_DIR/home"
is_done() { [ -e "$WINE_DIR/$1/.complete" ]; }
mark_done() { touch "$WINE_DIR/$1/.complete"; }
wine() { "$(dirname "$0")/wine.sh" "$@"; }

# Wine 10 comes with a small Debian 13 of its own, since torch crashes Debian 12's Wine 8.
if ! is_done debian; then
    debootstrap --variant=minbase --include=wine64 trixie "$WINE_DIR/debian"
    mark_done debian
fi

if ! is_done python; then
    micromamba create --yes --quiet --prefix "$WINE_DIR/python" --platform win-64 -c conda-forge python=3.11
    # Under Wine, torch's OpenMP library fails without this. Workers inherit no variables, so it is set here.
    echo 'import os; os.environ["KMP_AFFINITY"] = "disabled"' > "$WINE_DIR/python/Lib/sitecustomize.py"
    mark_done python
fi

# pip cannot work out another system's dependencies, so uv lists them. A new list gets a new environment.
tools=$WINE_DIR/tools
if ! is_done tools; then
    python3 -m venv "$tools"
    "$tools/bin/pip" install --quiet uv
    mark_done tools
fi
printf '%s\n' hatchling pytest | "$tools/bin/uv" pip compile --quiet --no-header --no-annotate pyproject.toml - \
    -c constraints.txt --python-platform windows --python-version 3.11 > "$tools/windows.txt"
if ! cmp --quiet "$tools/windows.txt" "$WINE_DIR/wheels/list.txt"; then
    rm -rf "$WINE_DIR"/{instructor,wheels}
    "$tools/bin/pip" download --quiet --no-deps --only-binary :all: --platform win_amd64 --python-version 3.11 \
        -r "$tools/windows.txt" --dest "$WINE_DIR/wheels"
    cp "$tools/windows.txt" "$WINE_DIR/wheels/list.txt"
fi

# The tests run in the instructor's environment. They install the student's themselves, from a kit.
if ! is_done instructor; then
    wine 'Z:\wine\python\python.exe' -m venv 'Z:\wine\instructor'
    mark_done instructor
fi
wine 'Z:\wine\instructor\Scripts\python.exe' -m pip install --quiet -c constraints.txt . pytest
