BENCH_TOOLS := .tools/bench

.PHONY: bench fuzz lint-fuzz lint-rego

lint: lint-fuzz
# It takes `opa`, which only the end-to-end tests install.
e2e: lint-rego

lint-fuzz:
	cd tests/fuzz && cargo fmt --check && cargo clippy --locked --all-targets -- --deny warnings

lint-rego: tools
	$(TOOLS)/bin/opa check --strict tests/bench
	$(TOOLS)/bin/opa fmt --fail --list tests/bench

bench: build $(BENCH_TOOLS)/installed
	cargo build $(NATIVE) --bin xtask
	PATH="$(CURDIR)/$(BENCH_TOOLS)/bin:$$PATH" target/release/xtask bench $(ARGS)

$(BENCH_TOOLS)/installed:
	rm -rf $(BENCH_TOOLS)
	micromamba create --yes --quiet --prefix $(CURDIR)/$(BENCH_TOOLS) --override-channels --channel conda-forge \
		opa conftest ripgrep wrk time curl
	touch $@

# Without a sanitizer cargo-fuzz runs on stable Rust, and the readers have no unsafe code to need one.
FUZZ_SECONDS := 180
fuzz:
	cargo fuzz --version || cargo install --locked cargo-fuzz
	for target in $$(cargo fuzz list --fuzz-dir tests/fuzz); do \
		mkdir -p tests/fuzz/corpus/$$target && \
		cargo fuzz run --fuzz-dir tests/fuzz --sanitizer none $$target tests/fuzz/corpus/$$target tests/fuzz/seeds \
			-- -max_total_time=$(FUZZ_SECONDS) -timeout=10 || exit 1; \
	done
