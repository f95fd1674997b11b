/* secret.h: what the processes of one installation know and strangers do not. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Holds the secret, so that it is on no command line. Unset is the empty secret. */
#define BN_SECRET_VARIABLE "BOUNCE_SECRET"

enum { BN_KEY_BYTES = 32 };

typedef struct {
    uint8_t bytes[BN_KEY_BYTES];
} bn_key;

const char *bn_secret(void);
/* A key that tells nothing of the secret, or of its keys for other purposes. */
bn_key bn_secret_key(const char *secret, const char *purpose);
/* Proof that the holder of `key` saw `data`. */
bn_key bn_key_sign(const bn_key *key, const void *data, size_t size);
/* In constant time. */
bool bn_key_matches(const bn_key *key, const void *claim, size_t size);
void bn_random_bytes(void *out, size_t size); /* Unguessable. */
