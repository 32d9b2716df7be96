OPA_WASM := tests/opa-wasm

.PHONY: e2e-opa-wasm lint-opa-wasm format-opa-wasm

e2e: e2e-opa-wasm
lint: lint-opa-wasm
format: format-opa-wasm

e2e-opa-wasm: build $(OPA_WASM)/node_modules/.installed
	cd $(OPA_WASM) && node --test *.test.js

# The adapter is empty in a native build, so the workspace's clippy run does not see its code.
lint-opa-wasm: toolchain $(OPA_WASM)/node_modules/.installed
	cargo clippy $(WASM) --package forewarn-opa-adapter -- --deny warnings
	cd $(OPA_WASM) && node_modules/.bin/biome ci --error-on-warnings

format-opa-wasm: $(OPA_WASM)/node_modules/.installed
	cd $(OPA_WASM) && node_modules/.bin/biome check --write

$(OPA_WASM)/node_modules/.installed: $(OPA_WASM)/package-lock.json
	cd $(OPA_WASM) && npm ci --no-audit --no-fund
	touch $@
