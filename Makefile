# `make demo` and `make test` need only Python 3.11+ and make. Everything is installed into .venv.
PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)

export PATH := $(abspath $(BIN)):$(PATH)
export MLFLOW_DISABLE_TELEMETRY ?= true

.PHONY: demo test test-slow test-cluster test-gpu lint bench install

demo: $(VENV)/installed
	$(BIN)/mlflow run . --env-manager local --experiment-name demo -P preset=quick -P epochs=5 -P steps=30 -P out=demo

install: $(VENV)/installed

# Two workers with a pool of threads each would spend their time waiting on each other.
test test-slow: export OMP_NUM_THREADS = 1

test: $(VENV)/installed-dev
	$(BIN)/python -m pytest -n 2 --dist loadfile

test-slow: $(VENV)/installed-slow
	$(BIN)/python -m pytest -n 2 --dist loadfile -m slow --ignore tests/cluster

test-cluster: $(VENV)/installed-slow
	$(BIN)/python -m pytest -m slow tests/cluster

test-gpu: $(VENV)/installed-dev
	$(BIN)/python -m benchmarks.gpu

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/installed
	$(BIN)/python -m benchmarks.commands
	$(BIN)/python -m benchmarks.epoch

$(VENV)/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable .
	touch $@

$(VENV)/installed-%: $(VENV)/installed
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[$*]"
	touch $@
