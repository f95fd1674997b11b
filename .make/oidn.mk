# Open Image Denoise is optional. The programs look for it in ../lib/bounce/oidn/lib.

OIDN_FOLDER := lib/bounce/oidn
OIDN_PACKAGES := $(abspath $(BUILD))/oidn-packages

.PHONY: oidn install-oidn uninstall-oidn

oidn: $(BUILD)/$(OIDN_FOLDER) ## Fetch Open Image Denoise with micromamba, for --gather oidn

# Of all that conda-forge installs, only the denoiser is kept: it shares Embree's TBB.
$(BUILD)/$(OIDN_FOLDER):
	@command -v micromamba >/dev/null || { echo "make oidn needs micromamba: install it, or" \
		"set BOUNCE_OIDN to a libOpenImageDenoise.so of your own" >&2; false; }
	rm -rf "$(OIDN_PACKAGES)" "$@.part"
	micromamba create -q -y -p "$(OIDN_PACKAGES)" -c conda-forge 'openimagedenoise>=2,<3'
	mkdir -p "$@.part/lib"
	cp -P "$(OIDN_PACKAGES)"/lib/libOpenImageDenoise*.so* "$@.part/lib"
	rm -rf "$(OIDN_PACKAGES)"
	mv "$@.part" "$@"

install: install-oidn
uninstall: uninstall-oidn

install-oidn:
	@[ ! -d "$(BUILD)/$(OIDN_FOLDER)" ] || { mkdir -p "$(DESTDIR)$(PREFIX)/$(OIDN_FOLDER)" && \
		cp -RP "$(BUILD)/$(OIDN_FOLDER)/lib" "$(DESTDIR)$(PREFIX)/$(OIDN_FOLDER)"; }

uninstall-oidn:
	rm -rf "$(DESTDIR)$(PREFIX)/lib/bounce"

# Unit tests do not lie beside ../lib, so they are told where it is.
test-unit: export BOUNCE_OIDN ?= $(abspath $(wildcard $(BUILD)/$(OIDN_FOLDER)/lib/libOpenImageDenoise.so))
