PYTHON ?= python$(shell cat .python-version)
# MediaPipe 0.10.21, the peer, has no build for a later one.
PEER_PYTHON ?= python3.12
DATA ?= data
BENCHMARKS ?= accuracy landmarks teaching motions speed bisl skin commands training sizes server
BIN := .venv/bin
PEER := .venv-mediapipe/bin
# Without cached bytecode, every command that a test or a benchmark starts would compile its libraries again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint benchmark weights

demo: .venv/has-handcue
	$(BIN)/handcue demo

test: .venv/has-dev
	OMP_NUM_THREADS=1 $(BIN)/pytest -q -n 2 --dist worksteal

lint: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

benchmark: .venv/has-dev $(PEER)/has-mediapipe
	for name in $(BENCHMARKS); do $(BIN)/python benchmarks/$$name.py --data "$(DATA)" || exit; done

weights: .venv/has-dev
	$(BIN)/pip install -q ai-edge-litert
	$(BIN)/pip download -q --no-deps --python-version 3.12 mediapipe==0.10.21 -d runs/mediapipe
	$(BIN)/python scripts/label_landmarks.py "$(DATA)" runs/mediapipe
	$(BIN)/python scripts/build_weights.py "$(DATA)" runs

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/has-handcue: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q -e .
	touch $@

.venv/has-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q --no-compile -e '.[dev]'
	touch $@

$(PEER)/has-mediapipe:
	$(PEER_PYTHON) -m venv .venv-mediapipe
	$(PEER)/pip install -q mediapipe==0.10.21
	touch $@
