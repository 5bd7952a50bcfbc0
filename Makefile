# Every target shares one environment, which the first of them makes.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
INSTALL := $(BIN)/uv pip install --quiet --python $(BIN)/python --constraint constraints.txt --editable
PROTOS_OUT ?= services
export OMP_WAIT_POLICY ?= PASSIVE

COLLARS ?= 10000
DURATION ?= 600
OUT ?= result.json
OPTIONS ?=

.PHONY: demo test test-browser test-cluster test-pods test-real-data test-sign-on load lint protos protos-check

demo: $(VENV)/.embedded
	$(BIN)/herdline demo

test: $(VENV)/.dev
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile

# HERDLINE_TEST_DATA names a folder with data/, exams/, samples/ and specs/; see docs/development.md.
test-real-data: $(VENV)/.dev
	OMP_NUM_THREADS=1 $(BIN)/pytest -m "real_data and not cluster" --numprocesses 2 --dist loadfile

test-browser: $(VENV)/.dev
	$(BIN)/pytest -m browser

test-sign-on: $(VENV)/.dev
	npm install --silent --no-package-lock --ignore-scripts --prefix tests/people/provider
	$(BIN)/pytest -m sign_on

test-cluster: $(VENV)/.dev
	$(BIN)/python -m infra.local $(BIN)/pytest -m cluster

test-pods: $(VENV)/.dev
	$(BIN)/python -m infra.local.node $(BIN)/pytest -m pods tests/pods --exitfirst --verbose -rP

load: $(VENV)/.dev
	$(BIN)/python -m infra.local $(BIN)/python -m load_tests.herd --collars $(COLLARS) --duration $(DURATION) --out $(OUT) $(OPTIONS)

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

protos: $(VENV)/.dev
	mkdir -p $(PROTOS_OUT)/herdline/v1
	$(BIN)/python -m grpc_tools.protoc -Iprotos -I$$($(BIN)/python -c "import site; print(site.getsitepackages()[0])") \
		--include_source_info --descriptor_set_out=$(PROTOS_OUT)/herdline/v1/comments.binpb \
		--python_out=$(PROTOS_OUT) --pyi_out=$(PROTOS_OUT) --grpc_python_out=$(PROTOS_OUT) protos/herdline/v1/*.proto

protos-check:
	fresh=$$(mktemp -d) && $(MAKE) protos PROTOS_OUT=$$fresh && \
		diff -r -x __init__.py -x __pycache__ $$fresh/herdline/v1 services/herdline/v1 && rm -r $$fresh

$(BIN)/uv:
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --constraint constraints.txt uv

$(VENV)/.embedded: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) .
	touch $@

$(VENV)/.dev: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) ".[cluster,dev]"
	touch $@ $(VENV)/.embedded
