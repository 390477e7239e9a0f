# Needs Go, a C compiler, CMake and Python 3.11 or later. Everything else is installed under build/.
PYTHON ?= python3
VENV ?= build/venv
PY = $(VENV)/bin/python
MAKEFLAGS += --no-print-directory

.PHONY: all demo test test-go test-c test-python test-slow lint bench install-python clean

all:
	cmake -S . -B build/cmake
	cmake --build build/cmake

$(PY):
	$(PYTHON) -m venv $(VENV)

# EXTRAS is set by the target that needs the package.
install-python: $(PY)
	$(PY) -m pip install --quiet --disable-pip-version-check ".[$(EXTRAS)]"

# make demo FILE=yours.nc, or with no file for a sample of real model output.
demo: EXTRAS = demo
demo: install-python
	$(PY) bench/demo.py $(if $(FILE),"$$FILE")

test: test-go test-c test-python

test-go:
	go test ./...
	go test -tags noasm . ./codecs/...

test-c: all
	cmake --build build/cmake --target test_capi
	build/cmake/test_capi

test-python: EXTRAS = test,lint
test-python: install-python
	$(PY) -m pytest

test-slow: EXTRAS = test,lint
test-slow: install-python
	$(PY) -m pytest -m slow

lint: EXTRAS = test,lint
lint: install-python
	golangci-lint run ./...
	$(PY) -m ruff check .
	$(PY) -m ruff format --check .
	$(PY) -m mypy

clean:
	rm -rf build dist
