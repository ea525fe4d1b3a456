#include "scanner/libc/glibc/streams.h"

#include <pthread.h>
#include <stdio.h>

#include "scanner/libc/glibc/symbols.h"

static void *own(const char *name)
{
    return ls_find_in_glibc(name).address;
}

void ls_flush_streams_at_exit(void (*excuse)(const void *buffer))
{
    /* This is the very function with which exit flushes the streams. */
    __typeof__(&fcloseall) flush = own("fcloseall");
    void (*lock)(void) = own("_IO_list_lock");
    void (*unlock)(void *) = own("_IO_list_unlock");
    FILE *(*first)(void) = own("_IO_iter_begin");
    if (!lock || !unlock || !first) {
        flush();
        return;
    }
    /* The thread may be cancelled in a write. A glibc that lacks these has no threads loaded. */
    struct _pthread_cleanup_buffer cleanup;
    void (*push)(void *, void (*)(void *), void *) = own("_pthread_cleanup_push");
    void (*pop)(void *, int) = own("_pthread_cleanup_pop");
    lock();
    if (push && pop)
        push(&cleanup, unlock, NULL);
    /* glibc keeps its own buffers in a spare field, which does as well for those from setvbuf. */
    for (FILE *stream = first(); stream; stream = stream->_chain)
        if (stream->_IO_buf_base && stream->_IO_buf_base != stream->_shortbuf)
            stream->_freeres_buf = stream->_IO_buf_base;
    flush();
    /* Another thread may yet close a stream, which then does not free that buffer. */
    for (FILE *stream = first(); stream; stream = stream->_chain)
        excuse(stream->_freeres_buf);
    if (push && pop)
        pop(&cleanup, false);
    unlock(NULL);
}
