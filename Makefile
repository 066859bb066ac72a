# Each target sets up what it needs, under .venv/ and build/.
SHELL := bash
PYTHON ?= python3
BUILD := build/dev
PYTORCH := build/pytorch
OTHER_PYTHON := build/other-python
GPU_WHEELS := build/gpu-wheels
GPU_PYTHON ?= 3.12
# Or the builds that these start would try to share this make's jobs.
unexport MAKEFLAGS
export PATH := $(CURDIR)/.venv/bin:$(PATH)

IN_TREE := --no-build-isolation -Cbuild-dir=$(BUILD) -Ccmake.define.OPWRIGHT_TESTS=ON \
  -Ccmake.define.OPWRIGHT_WERROR=$(if $(CI),ON,OFF)

# A benchmark's peers should run their best kernels, whatever this shell forces.
UNFORCED := env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE
LESSER_SETS := $(if $(filter x86_64,$(shell uname -m)),avx2 baseline)

.PHONY: demo develop test test-paddle test-pytorch test-frameworks test-install test-sanitizers test-gpu gpu-wheels lint format bench bench-cpp bench-dialect wheel clean environments with-pytorch with-frameworks with-peers

demo: develop
	python examples/relu/demo.py

test: develop
	ctest --test-dir $(BUILD) --parallel 3 --output-on-failure
	pytest -q -n auto --dist loadgroup
	for set in $(LESSER_SETS); do \
	  OPWRIGHT_MAX_ISA=$$set pytest -q -n auto tests/ops tests/python/test_{arrays,comparing}.py || exit 1; \
	done

test-paddle: develop .venv/.paddle
	pytest -q -n auto --dist loadfile tests/paddlepaddle/test_*.py

test-pytorch: with-pytorch
	for set in avx512 $(LESSER_SETS); do \
	  OPWRIGHT_MAX_ISA=$$set $(PYTORCH)/bin/python -m pytest -q tests/pytorch/test_*.py || exit 1; \
	done

test-frameworks: with-frameworks
	$(PYTORCH)/bin/python -m pytest -q -n auto --dist loadfile tests/frameworks/test_*.py

# The second install builds from source. That is quicker unoptimised, and the wheel has tried the rest.
test-install: wheel $(OTHER_PYTHON)/bin/python
	SKBUILD_CMAKE_BUILD_TYPE=None scripts/check-install python dist/*.whl $(OTHER_PYTHON)/bin/python "git+file://$(CURDIR)"

# Unoptimised, and for the baseline instruction set alone, since building is what takes the time.
test-sanitizers: .venv/.build
	for kinds in address,undefined thread; do \
	  tree=build/sanitize-$${kinds%,*}; \
	  cmake -S . -B $$tree -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE=None -DOPWRIGHT_TESTS=ON \
	    -DOPWRIGHT_SANITIZE=$$kinds -DCMAKE_PREFIX_PATH=$$(echo $(CURDIR)/.venv/lib/*/site-packages/cmeel.prefix) && \
	  ninja --quiet -C $$tree opwright_tests && \
	  ctest --test-dir $$tree --output-on-failure -R baseline || exit 1; \
	done

# Needs no network, once `make gpu-wheels` has run where there is one.
test-gpu:
	scripts/test-gpu $(PYTHON) $(GPU_WHEELS)

gpu-wheels: .venv/.build
	rm -rf $(GPU_WHEELS)
	pip download --quiet --group gpu-wheels --no-deps --only-binary=:all: --dest $(GPU_WHEELS) \
	  --python-version $(GPU_PYTHON) $(foreach glibc,17 27 28,--platform manylinux_2_$(glibc)_x86_64)
	du -sh $(GPU_WHEELS)

lint: develop .venv/.lint .venv/.tvm-ffi
	nice -n 19 scripts/lint $(BUILD)

format: .venv/.lint
	git ls-files -z '*.h' '*.c' '*.cc' '*.cpp' '*.cu' '*.cuh' | xargs -0 clang-format -i
	ruff check --quiet --fix-only
	ruff format --quiet

bench: with-peers
	$(UNFORCED) $(PYTORCH)/bin/python benchmarks/goals.py build/bench

bench-cpp: develop
	$(BUILD)/benchmarks/opwright_bench

# It needs only Paddle, and has not come to an end under conda's Python.
bench-dialect: develop .venv/.paddle
	$(UNFORCED) python benchmarks/dialect.py

bench-%: benchmarks/%.py with-peers
	$(UNFORCED) $(PYTORCH)/bin/python $< $(ONLY)

# An editable install whose CMake tree also holds the C++ tests. It rebuilds only what changed.
develop: .venv/.test
	scripts/install-system-packages
	pip install --quiet --editable . $(IN_TREE)

wheel: develop
	rm -rf dist
	pip wheel --quiet --no-deps --wheel-dir dist . $(IN_TREE)

.venv/.build: pyproject.toml
	$(PYTHON) -m venv .venv
	pip install --quiet --upgrade 'pip>=25.1'
	python -c 'import tomllib; print(*tomllib.load(open("$<", "rb"))["build-system"]["requires"], sep="\n")' > $@.txt
	pip install --quiet --group build --requirement $@.txt
	touch $@

.venv/.test .venv/.lint .venv/.tvm-ffi .venv/.paddle: .venv/.%: .venv/.build
	pip install --quiet --group $*
	touch $@

$(OTHER_PYTHON)/bin/python: | .venv/.build
	micromamba create --yes --quiet --prefix $(CURDIR)/$(OTHER_PYTHON) --override-channels --channel conda-forge \
	  python=$$(python -c 'import sys; print("3.12" if sys.version_info[1] == 13 else "3.13")')

# PyPI's PyTorch brings gigabytes of CUDA libraries; conda-forge has one for the CPU. NumPy is still
# PyPI's, whose BLAS is the faster on some CPUs.
$(PYTORCH)/bin/python: | .venv/.build
	micromamba create --yes --quiet --prefix $(CURDIR)/$(PYTORCH) --override-channels --channel conda-forge \
	  python=$$(python -c 'import sys; print(*sys.version_info[:2], sep=".")') \
	  pip pytorch-cpu ml_dtypes rich jinja2 setuptools pytest hypothesis
	$@ -m pip install --quiet --force-reinstall --no-deps numpy

environments: $(PYTORCH)/.frameworks $(OTHER_PYTHON)/bin/python

with-pytorch: $(PYTORCH)/bin/python wheel
	$(PYTORCH)/bin/python -m pip install --quiet --force-reinstall --no-deps dist/*.whl

$(PYTORCH)/.frameworks $(PYTORCH)/.peers: $(PYTORCH)/.%: pyproject.toml | $(PYTORCH)/bin/python
	$(PYTORCH)/bin/python -m pip install --quiet --group $*
	touch $@

with-frameworks: with-pytorch $(PYTORCH)/.frameworks

with-peers: with-frameworks $(PYTORCH)/.peers

clean:
	rm -rf .venv build dist
