/* How `leakscan attach` and `detach` talk to the runtime: they make a thread of the process call
 * it. */
#ifndef LS_PROTOCOL_ATTACH_H
#define LS_PROTOCOL_ATTACH_H

/* Loaded by a path that begins so, the runtime waits for that call instead of starting. */
#define LS_ATTACH_PREFIX "/././."

/* It takes a request and an argument, and gives NULL or the cause of its failure. */
#define LS_CONTROL_FUNCTION "leakscan_control"

/* The numbers stay, for the runtime may be of another version. */
enum ls_control_request {
    LS_CONTROL_ATTACH = 1, /* With the text of options. */
    LS_CONTROL_DETACH = 2,
    LS_CONTROL_KEEP = 3, /* With a signal stack that was installed before. */
};

/* Worth asking again. */
#define LS_CONTROL_BUSY "its last listener has not ended yet"

#endif
