# The real programs that the end-to-end tests run against.
TOOLS := .tools/conda
# jq is the oldest that the printed fixes must work with.
TOOL_PACKAGES := kubernetes-server etcd kubernetes-client openshift-cli opa jq=1.6

.PHONY: tools

tools: $(TOOLS)/installed

# The stamp is written last, so that an interrupted install starts again.
$(TOOLS)/installed:
	@command -v micromamba >/dev/null || { \
		echo "error: micromamba is not on the PATH. The end-to-end tests use it to install" >&2; \
		echo "  $(TOOL_PACKAGES) from conda-forge into $(TOOLS)." >&2; \
		exit 1; }
	rm -rf $(TOOLS)
	micromamba create --yes --quiet --prefix $(CURDIR)/$(TOOLS) --override-channels --channel conda-forge $(TOOL_PACKAGES)
	touch $@
