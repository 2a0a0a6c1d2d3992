PYTHON ?= python3
VENV ?= .venv
INSTALL = "$(VENV)/bin/python" -m pip install --quiet --constraint constraints.txt --editable

# Without cached bytecode, every job of the workflow would compile its imports again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test lint

run: $(VENV)/.has-run
	"$(VENV)/bin/python" -m sweepstats run config/config.yaml --out results

test: $(VENV)/.has-test
	"$(VENV)/bin/python" -m pytest --numprocesses auto --dist loadfile

lint: $(VENV)/.has-lint
	"$(VENV)/bin/python" -m ruff check .
	"$(VENV)/bin/python" -m ruff format --check .
	"$(VENV)/bin/python" -m mypy
	"$(VENV)/bin/lint-imports"

$(VENV)/.created:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.12 ...")'
	$(PYTHON) -m venv "$(VENV)"
	touch $@

$(VENV)/.has-run: $(VENV)/.created pyproject.toml constraints.txt
	$(INSTALL) .
	touch $@

# One stamp for each extra, such as .has-test or .has-all.
$(VENV)/.has-%: $(VENV)/.created pyproject.toml constraints.txt
	$(INSTALL) ".[$*]"
	touch $@
