/* What the listening socket is called, which the command must know too. */
#ifndef LS_PROTOCOL_LINUX_LISTENER_NAME_H
#define LS_PROTOCOL_LINUX_LISTENER_NAME_H

/* An abstract name, so it needs no file and ends with the process. The prefix takes the process's
 * id as it sees it. A random number follows, so that nobody can take the name first. */
#define LS_LISTENER_PREFIX "leakscan/%d/"

#endif
