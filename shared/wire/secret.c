#include "shared/wire/secret.h"

#include <sodium.h>
#include <stdlib.h>
#include <string.h>

static void start_sodium(void) {
    if (sodium_init() < 0) abort(); /* The kernel has no random numbers. */
}

const char *bn_secret(void) {
    const char *secret = getenv(BN_SECRET_VARIABLE);
    return secret ? secret : "";
}

bn_key bn_secret_key(const char *secret, const char *purpose) {
    start_sodium();
    bn_key root;
    crypto_generichash(root.bytes, BN_KEY_BYTES, (const uint8_t *)secret, strlen(secret), NULL, 0);
    return bn_key_sign(&root, purpose, strlen(purpose));
}

bn_key bn_key_sign(const bn_key *key, const void *data, size_t size) {
    bn_key proof;
    crypto_generichash(proof.bytes, BN_KEY_BYTES, data, size, key->bytes, BN_KEY_BYTES);
    return proof;
}

bool bn_key_matches(const bn_key *key, const void *claim, size_t size) {
    return size == BN_KEY_BYTES && sodium_memcmp(key->bytes, claim, BN_KEY_BYTES) == 0;
}

void bn_random_bytes(void *out, size_t size) {
    start_sodium();
    randombytes_buf(out, size);
}
