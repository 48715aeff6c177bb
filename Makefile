PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed

.PHONY: demo serve test lint install docs model reports benchmarks

demo: $(READY)
	$(BIN)/feedback-model report data/examples.csv --pair-by conversation_id --out out/demo

serve: $(READY)
	$(BIN)/feedback-model serve --open

test: $(READY)
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: $(READY)

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -c constraints.txt -e ".[dev]"
	touch $@

docs: $(READY)
	$(BIN)/python -m feedback_model.cues.glossary > docs/cues.md
	$(BIN)/python -m benchmarks.trust

# The rest need the public corpora: set FEEDBACK_MODEL_DATA, or run `feedback-model download`.
model: $(READY)
	$(BIN)/python -m feedback_model.bundle

reports: $(READY)
	$(BIN)/python -m benchmarks.trust scoreboard audit
	$(BIN)/python -m benchmarks.study
	$(BIN)/python -m benchmarks.cue_checks
	$(BIN)/python -m benchmarks.example
	$(MAKE) docs

benchmarks: $(READY)
	$(BIN)/python -m benchmarks --update-docs
