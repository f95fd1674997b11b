/* log.h: one line an event, on standard error. Safe from any thread. */
#pragma once

/* Writes "PROGRAM: MESSAGE". Control characters become spaces, so that a name from a user's file
 * can neither forge a line nor steer a terminal. */
void bn_log(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* The same for routine events, which BOUNCE_LOG=quiet hides. */
void bn_log_info(const char *format, ...) __attribute__((format(printf, 1, 2)));
