.PHONY: docs check-docs

docs: build
	cargo build $(NATIVE) --bin xtask
	target/release/xtask catalog

test: check-docs

check-docs: build
	cargo build $(NATIVE) --bin xtask
	target/release/xtask catalog --check
