#!/usr/bin/env bash
# Gradescope runs this once, as root, when it builds the image. It makes runtime/, beside source/.
set -euo pipefail
umask 022
unset PYTHONPATH PYTHONHOME

version=@PYTHON@
source=$(cd "$(dirname "$0")" && pwd)
root=$(dirname "$source")
runtime=$root/runtime
python=$runtime/venv/bin/python

if [ "$(id -u)" != 0 ] || [ "$(basename "$source")" != source ]; then
  echo "error: run this as root, with the zip unpacked in a folder autograder/source." >&2
  exit 1
fi
if [ -e "$runtime" ] && [ ! -e "$runtime/public/course_utils" ]; then
  echo "error: $runtime exists, and is not this autograder's." >&2
  exit 1
fi

reset_runtime() {
  rm -rf "$runtime"
  mkdir "$runtime"
  cp -r "$source/public" "$runtime/public"
  chmod -R a+rX,go-w "$runtime/public"
}

copy_installed_python() {
  local found
  while read -r found; do
    reset_runtime
    if "$found" -I "$source/copy_python.py" "$version" "$source" "$runtime"; then
      echo "Using a copy of $found, which has the pinned packages."
      return 0
    fi
  done < <(type -ap "python$version" python3)
  return 1
}

install_python() {
  local conda
  if ! conda=$(type -p micromamba || type -p mamba || type -p conda); then
    if ! type -p curl >/dev/null; then
      apt-get update
      DEBIAN_FRONTEND=noninteractive apt-get install -y curl ca-certificates
    fi
    curl -fsSL --retry 3 -o "$runtime/miniforge.sh" \
      "https://github.com/conda-forge/miniforge/releases/latest/download/Miniforge3-$(uname)-$(uname -m).sh"
    bash "$runtime/miniforge.sh" -b -p "$runtime/miniforge"
    conda=$runtime/miniforge/bin/conda
  fi
  "$conda" create -y -q -p "$runtime/python" --override-channels -c conda-forge "python=$version"
  rm -rf "$runtime/miniforge" "$runtime/miniforge.sh"
  "$runtime/python/bin/python" -m venv "$runtime/venv"
}

install_packages() {
  local install=("$python" -m pip install --no-cache-dir --progress-bar off -c "$source/constraints.txt")
  # PyPI's torch brings about 3 GB of CUDA libraries.
  "${install[@]}" --no-deps --index-url "${TORCH_INDEX:-https://download.pytorch.org/whl/cpu}" torch
  "${install[@]}" -r "$source/requirements.txt"
}

if ! copy_installed_python; then
  reset_runtime
  install_python
  install_packages
fi
"$python" -m compileall -q "$runtime/public"

mkdir -p "$root/results"
bash "$source/restrict_access.sh" "$root"
PYTHONPATH=$source "$python" -P -m autograder.gradescope verify "$root"
