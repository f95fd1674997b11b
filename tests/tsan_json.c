/* Linked into the gateway under ThreadSanitizer, which does not see Jansson count references, and
 * so takes the release of a shared value for a race with its last reader. Values are never freed
 * there. The price is that replacing a member of a shared value goes unreported too; a use after
 * the release is still AddressSanitizer's to find. */
#include <jansson.h>
#include <stdlib.h>

static void keep(void *memory) {}

__attribute__((constructor)) static void keep_json_values(void) {
    json_set_alloc_funcs(malloc, keep);
}
