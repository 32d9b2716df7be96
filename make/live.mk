.PHONY: e2e-live

e2e: e2e-live

e2e-live: build tools
	cargo test $(NATIVE) --test e2e_live -- --ignored
