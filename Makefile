# Needs Go, a C compiler and Python 3.11 or later. Everything else is installed under build/.
PYTHON ?= python3
VENV ?= build/venv
EXTRAS ?= test,lint
PY = $(VENV)/bin/python
CMAKE := $(or $(shell command -v cmake),$(VENV)/bin/cmake)
MAKEFLAGS += --no-print-directory

.PHONY: all python-package demo test test-go test-race test-c test-python test-slow lint check-generated clean
.PHONY: dist js test-js java java-everywhere test-java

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

# Wheels and tarballs for Linux on x86-64 and aarch64, in dist/.
dist: $(PY)
	$(PY) -m pip install --quiet --disable-pip-version-check ziglang auditwheel patchelf cmake
	$(PY) release/dist.py

# The npm package, in js/dist. It needs Node.
js:
	cd js && npm ci --silent --ignore-scripts && npm run --silent build

# The filter for netCDF-Java on this platform, as java/target/gridpress.jar. It needs Maven, and NETCDF_JAR, which is
# the path of a netcdfAll jar. The library's folder has the name that JNA gives the platform.
JNA_PLATFORM = $(subst arm64,aarch64,$(shell uname -sm | tr 'A-Z _' 'a-z--'))
java: $(CMAKE)
	$(if $(NETCDF_JAR),,$(error set NETCDF_JAR to the path of a netcdfAll jar, such as the one in Panoply))
	$(CMAKE) -S . -B build/reader -DGRIDPRESS_READER=ON
	$(CMAKE) --build build/reader
	$(CMAKE) --install build/reader --prefix build/java-libraries/$(JNA_PLATFORM)
	$(MAVEN_PACKAGE)

# The same jar with libraries for Linux, macOS and Windows.
java-everywhere: $(PY)
	$(PY) -m pip install --quiet --disable-pip-version-check ziglang cmake
	$(PY) release/java_libraries.py
	$(MAVEN_PACKAGE)

MAVEN_PACKAGE = mvn --batch-mode --quiet --file java/pom.xml -Dnetcdf.jar="$$(realpath "$(NETCDF_JAR)")" package

test: test-go test-c test-python test-js test-java

test-go:
	go test ./...
	go test -tags noasm -run 'Format1|Suite|ValuesMatchEcCodes' . ./grib2
	go test -tags guardpages -run Inside .
	GUARD_BEFORE=1 go test -tags guardpages -run Inside .
ifneq ($(shell command -v qemu-aarch64),)
	GOARCH=arm64 go test -exec qemu-aarch64 -run 'Format1|Suite' .
	GOARCH=arm64 go test -exec qemu-aarch64 ./codecs/internal/entropy/... ./lossy/internal/tile ./grib2/internal/unpack
else
	@echo "skipping the arm64 tests: they need qemu-aarch64"
endif

# These packages start goroutines. The tests that are left out use one, and take minutes under the detector.
test-race:
	go test -race ./convert ./internal/draft ./internal/restore ./internal/scan ./internal/tasks
	go test -race -run 'Thread|Concurren|Parallel|ValuesMatchEcCodes' . ./grib2

test-c: all
	$(CMAKE) --build build/cmake --target test_capi
	build/cmake/lib/test_capi testdata/suite

test-python: python-package
	$(PY) -m pytest

test-js:
ifneq ($(shell command -v npm),)
	$(MAKE) js
	cd js && npm test --silent
else
	@echo "skipping the JavaScript tests: they need Node and npm"
endif

# Maven runs the tests before it packs the jar.
test-java:
ifneq ($(and $(NETCDF_JAR),$(shell command -v mvn)),)
	$(MAKE) java
else
	@echo "skipping the Java tests: they need Maven, and NETCDF_JAR set to the path of a netcdfAll jar"
endif

# Installations from scratch, builds for other platforms, an array of over 2 GiB, a ten-minute soak, and every Go test
# without assembly.
test-slow: EXTRAS = test,platforms,s3-test
test-slow: python-package
	$(PY) -m pytest -m slow
	go test -tags noasm $$(go list ./... | grep -Ev '/(cmd|capi|convert|ncfile|bench)')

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
	rm -rf build dist js/dist js/node_modules java/target
