# The tests again, each set in a build folder of its own.

SANITIZED_CFLAGS := -O1 -g1

.PHONY: test-asan test-tsan

test-asan: ## Run the unit and system tests under AddressSanitizer and UBSan
	@.make/packages build test
	@$(PARALLEL_MAKE) --output-sync BUILD=$(BUILD)/asan SANITIZE=address,undefined \
		CFLAGS='$(SANITIZED_CFLAGS)' programs test-tools test-unit
	@$(MAKE) BUILD=$(BUILD)/asan SANITIZE=address,undefined CFLAGS='$(SANITIZED_CFLAGS)' test-system
