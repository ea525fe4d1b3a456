/* The local socket on which a process answers `leakscan check`. Nothing here blocks. A failure
 * returns the negated errno value. */
#ifndef LS_RUNTIME_LIVE_LISTENER_H
#define LS_RUNTIME_LIVE_LISTENER_H

#include "scanner/base/common.h"

int ls_listener_open(void);

/* The next caller's connection. `may_ask` says whether it is root or the process's own user. */
int ls_listener_accept(int listener, bool *may_ask);

/* Whether the caller has closed its end, so that no answer could reach it. */
bool ls_connection_is_abandoned(int connection);

/* Sends a short message, and with it the descriptor `attached` unless that is negative. */
int ls_connection_send(int connection, struct ls_bytes message, int attached);

#endif
