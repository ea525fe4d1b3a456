/* The two ways in which glibc lays out a thread, of which each processor has one. */
#ifndef LS_LIBC_GLIBC_TLS_H
#define LS_LIBC_GLIBC_TLS_H

#include "scanner/base/common.h"

/* Where glibc's record of a thread and the static TLS lie, given their sizes. */
uintptr_t ls_glibc_descriptor(uintptr_t thread_pointer, size_t descriptor_size);
struct ls_range ls_glibc_tls(uintptr_t descriptor, size_t descriptor_size, size_t static_size);

#endif
