PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin
READY := .venv/.installed

.PHONY: book chapter verify test quick lint versions notebooks lab serve pdf bench
.NOTPARALLEL:

book: $(READY)
	@$(BIN)/python -m tools.build html

chapter: $(READY)
	@$(BIN)/python -m tools.build chapter "$(NAME)"

verify: $(READY)
	@$(BIN)/python -m tools.verify $(if $(SEED),--seed $(SEED))

test: lint book
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest -rsfE --numprocesses auto --maxprocesses 4 --dist loadfile

quick: lint
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest -q -m "not slow" --ignore tests/book --numprocesses auto --maxprocesses 4 --dist worksteal

lint: $(READY)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

versions: $(READY)
	OMP_NUM_THREADS=1 $(BIN)/python -m tools.versions

notebooks: book
	@$(BIN)/python -m tools.build notebooks

lab: $(READY)
	$(BIN)/python -m jupyterlab --allow-root notebooks

serve: $(READY)
	@test -f _build/html/index.html || $(MAKE) book
	$(BIN)/python -m http.server $(PORT) --bind 127.0.0.1 --directory _build/html

pdf: $(READY)
	@$(BIN)/python -m tools.build pdf

bench: $(READY)
	$(BIN)/python -m benchmarks

$(READY): requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or newer is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -r requirements.txt
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --no-deps --editable .
	touch $@
