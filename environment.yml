# From this folder: conda env create -f environment.yml, conda activate tokens-to-text, course lab
name: tokens-to-text
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  - pip:
      # The requirements come from pyproject.toml, at the versions that we test.
      - --constraint constraints.txt
      - --editable .
