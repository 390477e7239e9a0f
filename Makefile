# Needs Go, a C compiler and Python 3.11 or later. Everything else is installed under build/.
PYTHON ?= python3
VENV ?= build/venv
EXTRAS ?= test,lint
PY = $(VENV)/bin/python
CMAKE := $(or $(shell command -v cmake),$(VENV)/bin/cmake)
MAKEFLAGS += --no-print-directory

.PHONY: all python-package demo test test-go test-c test-python test-slow lint check-generated clean

# The libraries, the plugin and the command, in build/cmake.
all: $(CMAKE)
	$(CMAKE) -S . -B build/cmake
	$(CMAKE) --build build/cmake

$(VENV)/bin/cmake: | $(PY)
	$(PY) -m pip install --quiet --disable-pip-version-check cmake

$(PY):
	$(PYTHON) -m venv $(VENV)

python-package: $(PY)
	$(PY) -m pip install --quiet --disable-pip-version-check --no-compile ".[$(EXTRAS)]"

# `make demo FILE=yours.nc`, or with no file for samples of real model output.
demo: EXTRAS = demo
demo: python-package
	$(PY) bench/demo.py $(if $(FILE),"$$FILE")

test: test-go test-c test-python

test-go:
	go test ./...
	go test -tags noasm $$(go list ./... | grep -Ev '/(cmd|capi|convert|ncfile|bench)')
	go test -tags guardpages -run Inside .
	GUARD_BEFORE=1 go test -tags guardpages -run Inside .
ifneq ($(shell command -v qemu-aarch64),)
	GOARCH=arm64 go test -exec qemu-aarch64 -run 'Format1|Suite' .
	GOARCH=arm64 go test -exec qemu-aarch64 ./codecs/internal/entropy/... ./lossy/internal/tile ./grib2/internal/unpack
else
	@echo "skipping the arm64 tests: they need qemu-aarch64"
endif

test-c: all
	$(CMAKE) --build build/cmake --target test_capi
	build/cmake/lib/test_capi testdata/suite

test-python: python-package
	$(PY) -m pytest

# Installations from scratch, an array of over 2 GiB, and a ten-minute soak.
test-slow: python-package
	$(PY) -m pytest -m slow

# golangci-lint also checks gofmt.
lint: python-package check-generated
	golangci-lint run ./...
	cd internal/asmgen && golangci-lint run ./...
	go vet -tags reader ./capi
	$(PY) -m ruff check .
	$(PY) -m ruff format --check .
	$(PY) -m mypy

# Fails if the generators change a file, or write a new one. The files are then up to date, and need only be committed.
CHECKSUMS = find . -name 'kernels_*' -not -path './build/*' | sort | xargs cksum
check-generated:
	@mkdir -p build
	$(CHECKSUMS) > build/generated.cksum
	go generate ./...
	$(CHECKSUMS) | diff build/generated.cksum -

clean:
	rm -rf build dist
