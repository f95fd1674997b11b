# Images, the chart, and the checks that need Helm, a cluster or another processor.

CHART := charts/bounce
# own_helm MAJOR: where that version is fetched to.
own_helm = $(abspath $(BUILD))/helm-$1/bin/helm
HELM ?= $(or $(shell command -v helm),$(call own_helm,3))
FETCHED_HELM := $(filter $(abspath $(BUILD))/%,$(HELM))
# The upgrade tests run under each of these.
HELMS ?= $(call own_helm,3) $(call own_helm,4)

.PHONY: images push deploy lint-chart test-chart cluster-test check-arm64 objects
LINTERS += lint-chart

images: ## Build both images with docker, podman or buildah
	@.make/images build

push: ## Build them, publish them under REGISTRY, and print the chart's values for them
	@.make/images push

deploy: $(FETCHED_HELM) ## Install or upgrade on kind or, given REGISTRY, on the current cluster
	@HELM="$(HELM)" .make/images deploy

.PHONY: helms
helms: $(filter $(abspath $(BUILD))/%,$(HELMS))

$(call own_helm,%):
	@command -v micromamba >/dev/null || \
		{ echo "Install helm, or micromamba to fetch it with." >&2; exit 1; }
	micromamba create --quiet --yes --prefix $(abspath $(BUILD))/helm-$* --channel conda-forge \
		kubernetes-helm=$*

lint-chart: $(FETCHED_HELM)
	$(HELM) lint --strict --quiet $(CHART)
	shellcheck $(CHART)/scripts/*

test-chart: $(FETCHED_HELM) ## Test the chart and `make deploy` without a cluster
	@.make/packages test
	HELM="$(HELM)" $(PYTEST) tests/cluster/offline

cluster-test: ## Test with real pods on the cluster of KUBECONFIG
	@test -n "$$KUBECONFIG" || { echo "Say which cluster: make cluster-test KUBECONFIG=FILE" >&2; exit 2; }
	@.make/packages test
	+@$(MAKE) --silent $(FETCHED_HELM) helms
	HELM="$(HELM)" HELMS="$(HELMS)" $(PYTEST) tests/cluster/live

# Library headers hardly differ by processor, so this machine's stand in, after arm64's own libc.
check-arm64: NATIVE_HEADERS = /usr/include/$(shell cc -print-multiarch)
check-arm64: ## Compile everything for arm64, without linking
	@.make/packages build arm64
	+@PKG_CONFIG_SYSTEM_INCLUDE_PATH=/usr/include:$(NATIVE_HEADERS) $(PARALLEL_MAKE) --keep-going \
		objects BUILD=$(BUILD)/arm64 CC=aarch64-linux-gnu-gcc CXX=aarch64-linux-gnu-g++ \
		CPPFLAGS="-idirafter $(NATIVE_HEADERS)"

objects: $(call objects_of,$(call sources_in,shared services)) $(BUILD)/gen/web_files.o
