PYTHON ?= python3
# On Linux, PyPI's torch brings about 3 GB of CUDA libraries. `make setup TORCH=cpu` leaves them out.
TORCH ?= default
BIN := .venv/bin

.PHONY: setup lab test lint

setup: .venv/.installed

.venv/.installed: pyproject.toml constraints.txt
	@$(PYTHON) -I course_utils/preflight.py
	$(PYTHON) -m venv .venv
ifeq ($(TORCH),cpu)
	$(BIN)/python -m pip install --no-deps -c constraints.txt --index-url https://download.pytorch.org/whl/cpu torch
endif
	$(BIN)/python -m pip install -c constraints.txt -e '.[dev]'
	touch $@

lab: setup
	$(BIN)/course lab

test: setup
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses 2 --dist loadfile

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
