# The viewer's linter and type checker, which npm installs into the build folder.

WEB_TOOLS := $(BUILD)/web-tools
WEB_BIN := $(WEB_TOOLS)/node_modules/.bin

.PHONY: lint-web
LINTERS += lint-web

lint-web: $(WEB_TOOLS)/installed
	$(WEB_BIN)/eslint --max-warnings 0 --config $(WEB_TOOLS)/eslint.config.js $(WEB)
	@$(WEB_BIN)/tsc --allowJs --checkJs --noEmit --strict --target es2022 --module es2022 \
		--lib es2023,dom,dom.iterable --typeRoots $(WEB_TOOLS)/none $(filter %.js,$(WEB_FILES))

$(WEB_TOOLS)/installed: $(wildcard .make/web/*)
	@mkdir -p $(@D) && cp -R .make/web/. $(@D)
	cd $(@D) && npm ci --no-audit --no-fund --loglevel error
	@touch $@
