#include "services/gateway/workspace/pacing.h"

/* A link that takes longer for a frame cannot carry a moving camera. */
static const double SLOW_FRAME_S = 0.06;
static const double SLOW_FOR_S = 15; /* Then full frames are tried again. */
static const double REST_S = 0.4;
/* An <img> shows a frame only when the next begins, and ffmpeg reads ahead. */
static const double FIRST_REPEAT_S = 0.1, REPEAT_S = 1;
/* The viewer's own reader needs no repeats, but proxies close a silent connection. */
static const double KEEP_ALIVE_S = 10;

bool bn_pacing_is_slow(const bn_pacing *pacing, double now_s) {
    return pacing->adaptive && now_s < pacing->slow_until_s;
}

bn_sending bn_pacing_choose(const bn_pacing *pacing, bn_frame_facts newest, double now_s) {
    bool at_rest = now_s - newest.arrived_s >= REST_S;
    if (newest.number != pacing->number)
        return newest.has_small && !at_rest && bn_pacing_is_slow(pacing, now_s) ? BN_SEND_SMALL
                                                                                : BN_SEND_FULL;
    if (pacing->sent == BN_SEND_SMALL) return at_rest ? BN_SEND_FULL : BN_SEND_NOTHING;
    double pause_s = pacing->adaptive ? KEEP_ALIVE_S : pacing->repeated ? REPEAT_S : FIRST_REPEAT_S;
    return now_s - pacing->ended_s >= pause_s ? BN_SEND_FULL : BN_SEND_NOTHING;
}

void bn_pacing_begin(bn_pacing *pacing, uint64_t number, bn_sending sending, double now_s) {
    pacing->repeated = number == pacing->number;
    pacing->number = number;
    pacing->sent = sending;
    pacing->began_s = now_s;
}

void bn_pacing_end(bn_pacing *pacing, double now_s) {
    pacing->ended_s = now_s;
    /* Small frames say nothing about whether full ones would fit, so they keep the verdict. */
    if (now_s - pacing->began_s > SLOW_FRAME_S || pacing->sent == BN_SEND_SMALL)
        pacing->slow_until_s = now_s + SLOW_FOR_S;
    else if (!pacing->repeated && now_s - pacing->began_s < SLOW_FRAME_S / 4)
        pacing->slow_until_s -= SLOW_FOR_S / 4;
}
