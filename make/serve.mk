.PHONY: e2e-serve

e2e: e2e-serve

# One test saturates the machine, so they run in turn.
e2e-serve: build tools
	cargo test $(NATIVE) --test e2e_serve --test e2e_serve_gatekeeper -- --ignored --test-threads=1
