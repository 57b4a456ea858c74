PYTHON ?= python3
BIN := .venv/bin
BENCHMARKS := race waiting default_model latent joint study size width files charts panels lessons

.PHONY: lab test lint notebooks bench

lab: .venv/.installed
	$(BIN)/jupyter lab --notebook-dir=. notebooks/00_start_here.ipynb

test: .venv/.installed
	$(BIN)/python -m pytest -n auto

lint: .venv/.installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy cssnb widgets data notebooks/course

# Run every notebook, and save it with still pictures.
notebooks: .venv/.installed
	$(BIN)/python -m cssnb.course.refresh

# `make bench BENCHMARKS=race` runs one. The race needs R's sna package, and panels needs Chromium.
bench: .venv/.installed $(if $(filter race,$(BENCHMARKS)),.venv-peers/.installed)
	for name in $(BENCHMARKS); do echo "\n## $$name\n"; $(BIN)/python -m benchmarks.$$name || exit; done

.venv/.installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@

.venv-peers/.installed: benchmarks/peers/requirements.txt
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/python -m pip install --quiet --requirement $<
	touch $@
