PYTHON ?= python3
VENV := .tools/venv
TARGET := "$(abspath $(or $(CARGO_TARGET_DIR),target))"
BINDING := CARGO_TARGET_DIR=$(TARGET)

# Settings of `make run`, such as: make run RUN=runs/second TRAIN="--minutes 5"
RUN ?= runs/9x9
DB ?= $(or $(TIANYUAN_DB),tianyuan.db)
LISTEN ?= 127.0.0.1:50051
ENGINE ?= 127.0.0.1:50052
SERVICE_METRICS ?= 127.0.0.1:9464
TRAIN_METRICS ?= 127.0.0.1:9465
TRAIN ?=

# Most end-to-end tests wait for a process, so more of them run at once than two cores would suggest.
PYTEST := $(VENV)/bin/pytest --numprocesses 3 --dist loadfile
# Narrows `make test-release` by pytest's markers, such as: ONLY="not system"
ONLY ?= release
WITHOUT_TORCH := --no-default-features --features tianyuan-service/games

.PHONY: build python run test test-release lint format libtorch

build: libtorch
	cargo build --release --workspace --locked

# Installs the Python package for the tests. It shares the workspace's build folder.
python: $(VENV)/ready
	$(BINDING) PATH="$(abspath $(VENV))/bin:$$PATH" pip install --quiet --disable-pip-version-check \
		--no-build-isolation --no-deps ./training

run: build
	@exec $(PYTHON) scripts/run.py --run "$(RUN)" --db "$(DB)" --listen "$(LISTEN)" --engine "$(ENGINE)" \
		--service-metrics "$(SERVICE_METRICS)" --train-metrics "$(TRAIN_METRICS)" -- $(TRAIN)

test: build python
	cargo test --release --workspace --locked
	$(PYTEST)

test-release: build python
	$(PYTEST) -m "release and ($(ONLY))"

lint: libtorch $(VENV)/ready
	cargo fmt --all --check
	cargo clippy --release --workspace --all-targets --locked -- -D warnings
	cargo clippy --release --workspace --all-targets --locked $(WITHOUT_TORCH) -- -D warnings
	cargo fmt --check --manifest-path tests/public-api/Cargo.toml
	cargo clippy --locked --manifest-path tests/public-api/Cargo.toml --target-dir $(TARGET)/public-api -- -D warnings
	cargo fmt --check --manifest-path crates/rules/fuzz/Cargo.toml
	cargo clippy --locked --manifest-path crates/rules/fuzz/Cargo.toml -- -D warnings
	cargo fmt --check --manifest-path training/Cargo.toml
	$(BINDING) cargo clippy --release --locked --manifest-path training/Cargo.toml -- -D warnings
	$(VENV)/bin/ruff format --check
	$(VENV)/bin/ruff check
	$(VENV)/bin/mypy
	$(VENV)/bin/buf format --diff --exit-code
	$(VENV)/bin/buf lint
	biome ci --error-on-warnings
	shellcheck .ci/run
	actionlint

format: $(VENV)/ready
	cargo fmt --all
	cargo fmt --manifest-path crates/rules/fuzz/Cargo.toml
	cargo fmt --manifest-path tests/public-api/Cargo.toml
	cargo fmt --manifest-path training/Cargo.toml
	$(VENV)/bin/ruff format
	$(VENV)/bin/buf format --write
	biome check --write

libtorch:
	@$(PYTHON) scripts/libtorch.py .tools/libtorch

$(VENV)/ready: requirements-dev.txt
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/pip install --quiet --disable-pip-version-check -r requirements-dev.txt
	@touch $@
