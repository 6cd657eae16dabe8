# Every target installs what it needs into .venv first.
PYTHON ?= python3
DOCS ?= examples
MAP ?= mindmap.html
BIN := .venv/bin
INSTALLED := .venv/installed

export HF_HUB_DISABLE_TELEMETRY := 1

.PHONY: run test lint bench browser pins fleet fleet-stop test-vllm

# The map is written even if some file could not be read; the exit status then says so.
run: $(INSTALLED)
	@$(BIN)/knowtree add $(if $(wildcard $(DOCS)),$(DOCS),"$(DOCS)"); status=$$?; \
	$(BIN)/knowtree export --format html -o "$(MAP)" && exit $$status

test: lint browser
	$(BIN)/pytest

fleet: $(INSTALLED)
	@$(BIN)/python -m infra.fleet start

fleet-stop: $(INSTALLED)
	@$(BIN)/python -m infra.fleet stop

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(INSTALLED)
	$(BIN)/python -m benchmarks.speed $(if $(filter-out examples,$(DOCS)),"$(DOCS)")
	$(BIN)/python -m benchmarks.judge

# The mind map's tests skip without Chromium, and fail without it in CI.
browser:
	@command -v chromium chromium-browser google-chrome >/dev/null || [ "$$(id -u)" != 0 ] || \
	! command -v apt-get >/dev/null || { apt-get update -qq && apt-get install -y -qq chromium; }

$(INSTALLED): pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	@touch $@

# Pin the newest versions that pyproject.toml allows. torch keeps its pin, and brings its own GPU libraries.
pins:
	$(PYTHON) -m venv --clear build/pins
	build/pins/bin/python -m pip install --quiet "$$(grep '^torch==' constraints.txt)" '.[dev]'
	build/pins/bin/python -m pip freeze --exclude knowtree | sed 's/+cpu$$//' | grep -vE '^(nvidia|cuda|triton)' > constraints.txt
