/* The end of glibc's exit(), for one who takes its place. */
#ifndef LS_LIBC_GLIBC_STREAMS_H
#define LS_LIBC_GLIBC_STREAMS_H

/* Flushes every stream as exit() does after the last handler. That makes them forget their buffers,
 * which are no leaks: `excuse` is given each, or NULL. */
void ls_flush_streams_at_exit(void (*excuse)(const void *buffer));

#endif
