PYTHON ?= python3
BIN := .venv/bin

PYTEST := OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4
TO ?= _build/reader-tree
# A reader's tree has no coursework/, and so never installs nbgrader.
GRADER := $(if $(wildcard coursework),.venv/installed-coursework,.venv/installed)

.PHONY: book test test-browser test-install test-mutations lint bench lab serve pdf pins clean
.PHONY: assignments samples grade reader-tree

book: .venv/installed
	$(BIN)/jupyter-book build . --warningiserror --keep-going --nitpick
	@echo "Open the book in a browser: file://$(CURDIR)/_build/html/index.html"

test: $(GRADER)
	$(PYTEST) --dist loadscope

test-browser: pdf
	$(BIN)/pytest tests/site

test-install: .venv/installed-dev
	$(BIN)/pytest tests/install

test-mutations: .venv/installed
	$(PYTEST) tests/mutations

assignments: $(GRADER)
	$(BIN)/python -m coursework assignments

samples: $(GRADER)
	$(BIN)/python -m coursework samples "$${SET:?name a set, as in SET=set1}" grades/samples-$(SET)

grade: $(GRADER)
	@$(BIN)/python -m coursework grade "$${SET:?name a set, as in SET=set1}" \
		"$${FROM:?name the folder or zip file of submissions, as in FROM=submissions.zip}" $(OPTIONS)

reader-tree: .venv/installed
	$(BIN)/python book/_ext/reader_tree.py "$(TO)"

lint: .venv/installed-dev $(GRADER)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/installed-dev .venv/installed-bench $(GRADER)
	for job in $(wildcard $(patsubst %,benchmarks/%.py,$(or $(ONLY),speed sliders grading))); do \
		$(BIN)/python $$job || exit; done

serve: book
	$(BIN)/python -m http.server --bind 127.0.0.1 --directory _build/html 8000

pdf: .venv/installed-dev book
	$(BIN)/python book/_print/make_pdf.py _build/html _build/least-squares.pdf

lab: .venv/installed
	$(BIN)/jupyter-lab book/welcome.ipynb

pins: .venv/installed-dev
	$(BIN)/uv pip compile pyproject.toml --extra read --extra book --extra test \
		--universal --python-version 3.11 --no-annotate --quiet $(UPGRADE) \
		--custom-compile-command "make pins" --output-file requirements.txt

clean:
	rm -rf _build

.venv/installed: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(None if sys.version_info >= (3, 11) else \
		"Python 3.11 or newer is needed. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --requirement requirements.txt --editable .
	@touch $@

.venv/installed-%: .venv/installed
	$(BIN)/python -m pip install --quiet --constraint requirements.txt --editable ".[$*]"
	@touch $@
