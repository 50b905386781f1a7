# Tools are installed on first use, outside the checkout, so that every checkout shares them.
export LAB_HOME ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/upload-catalog
TOOLS := $(LAB_HOME)/tools-$(firstword $(shell cksum tests/requirements.txt))
export PATH := $(TOOLS)/bin:$(PATH)
export PYTHONPATH := $(CURDIR)/tests
export PYTHONDONTWRITEBYTECODE := 1
export SAM_CLI_TELEMETRY := 0
export AWS_EC2_METADATA_DISABLED := true
PYTHON := $(TOOLS)/bin/python
SEEDS ?= 100000

.PHONY: tools test lint release e2e demo simulate bench smoke

tools: $(TOOLS)/installed

test:
	cargo test --locked

lint: $(TOOLS)/installed
	cargo fmt --check
	rustfmt --check fuzz/read_text.rs
	cargo clippy --locked --all-targets -- --deny warnings
	cargo clippy --locked --all-targets --no-default-features -- --deny warnings
	$(PYTHON) -m ruff check --no-cache tests
	$(PYTHON) -m ruff format --no-cache --check tests
	cd tests && $(PYTHON) -m mypy --cache-dir $(LAB_HOME)/mypy lab bench smoke
	$(PYTHON) -m lab.validate

release: $(TOOLS)/installed
	$(PYTHON) -c "from lab import stack; print(stack.build())"

e2e: $(TOOLS)/installed
	$(PYTHON) -m pytest -p no:cacheprovider tests/e2e $(ARGS)

demo: $(TOOLS)/installed
	$(PYTHON) -m lab.demo

simulate:
	SIMULATION_SEEDS=$(SEEDS) cargo test --locked --no-default-features --bin upload-catalog every_seed_converges -- --nocapture

bench: $(TOOLS)/installed
	$(PYTHON) -m bench $(ARGS)

# The only target that reaches real AWS.
smoke: $(TOOLS)/installed
	$(PYTHON) -m smoke --stack "$(STACK)" --department "$(DEPARTMENT)" --region "$(REGION)" \
		--workgroup "$(WORKGROUP)" --results "$(RESULTS)"

$(TOOLS)/installed:
	python3 -m venv $(TOOLS)
	$(PYTHON) -m pip install --quiet --requirement tests/requirements.txt
	touch $@
