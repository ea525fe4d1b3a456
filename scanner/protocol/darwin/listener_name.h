/* What the listening socket is called, which the command must know too. */
#ifndef LS_PROTOCOL_DARWIN_LISTENER_NAME_H
#define LS_PROTOCOL_DARWIN_LISTENER_NAME_H

/* With the process id. Something random follows. */
#define LS_LISTENER_PREFIX "/tmp/.leakscan.%d."

#endif
