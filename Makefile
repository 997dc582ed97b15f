PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest --numprocesses auto --maxprocesses 4
NATIVE := CMakeLists.txt $(shell find src/ascot/native -type f) $(wildcard src/ascot/ops/*/cpu.cc)
CXX_FILES = $(shell find src tests examples benchmarks -name '*.h' -o -name '*.cc' -o -name '*.cpp')
COMPILERS := clang cmake gdb libgtest-dev
EMULATORS := qemu-user g++-aarch64-linux-gnu libsimde-dev

.NOTPARALLEL:
.PHONY: run test test-full lint format bench setup compilers emulators clean

run: .venv/installed
	$(BIN)/ascot info
	@echo; echo "An operator folder with a bug in its kernel, and then without it:"
	$(BIN)/ascot verify examples/scaled_add --quick -D BUG; test $$? = 1
	$(BIN)/ascot verify examples/scaled_add --quick
	@echo; echo "The four built-in operators, checked and then timed:"
	$(BIN)/ascot verify --quick
	$(BIN)/ascot bench --quick

test: setup compilers
	$(PYTEST) -m "not slow"

test-full: setup compilers emulators
	$(PYTEST)

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	@$(BIN)/clang-format --dry-run --Werror $(CXX_FILES)

format: setup
	$(BIN)/ruff check --fix --exit-zero
	$(BIN)/ruff format
	@$(BIN)/clang-format -i $(CXX_FILES)

bench: setup
	$(BIN)/ascot bench --plot docs/speed.png

setup: .venv/installed .venv/tools

# Installs Debian packages where that is possible. Without them, some tests skip and say so.
define install_packages
@if [ "$$(id -u)" = 0 ] && [ "$$(uname -m)" = x86_64 ] && command -v apt-get >/dev/null && \
	! dpkg -s $(1) >/dev/null 2>&1; then \
	apt-get update -qq && apt-get install -y -qq $(1); \
fi
endef

compilers:
	$(call install_packages,$(COMPILERS))

emulators:
	$(call install_packages,$(EMULATORS))

.venv/created:
	$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "ascot needs Python 3.11 or later: make PYTHON=...")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet torch==2.13.0
	touch $@

.venv/installed: .venv/created pyproject.toml $(NATIVE)
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/tools: .venv/created requirements-dev.txt
	$(BIN)/pip install --quiet --requirement requirements-dev.txt
	touch $@

clean:
	rm -rf .venv build dist
