/* pacing.h: which frame one viewer gets next, and when. It knows no socket and no clock. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum { BN_SEND_NOTHING, BN_SEND_FULL, BN_SEND_SMALL } bn_sending;

/* The newest frame. Numbers start at 1. */
typedef struct {
    uint64_t number;
    bool has_small;
    double arrived_s;
} bn_frame_facts;

typedef struct {
    bool adaptive;   /* Set by the caller; the rest starts as 0. */
    uint64_t number; /* Of the frame sent last. */
    bn_sending sent;
    bool repeated;
    double began_s, ended_s, slow_until_s;
} bn_pacing;

bn_sending bn_pacing_choose(const bn_pacing *pacing, bn_frame_facts newest, double now_s);
/* The first byte of a frame goes to the socket, and the socket has taken its last. */
void bn_pacing_begin(bn_pacing *pacing, uint64_t number, bn_sending sending, double now_s);
void bn_pacing_end(bn_pacing *pacing, double now_s);
/* Whether the viewer wants small frames. */
bool bn_pacing_is_slow(const bn_pacing *pacing, double now_s);
