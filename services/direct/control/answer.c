#include "services/direct/control/answer.h"

void bn_answer(bn_call *call, Bn__Answer *answer) {
    answer->protocol = BN_PROTOCOL;
    bn_call_reply(call, answer);
}

void bn_answer_error(bn_call *call, const char *cause, bool passing) {
    Bn__Answer answer = BN__ANSWER__INIT;
    answer.error = (char *)cause;
    answer.has_retry = answer.retry = passing;
    bn_answer(call, &answer);
}
