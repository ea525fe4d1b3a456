#include "scanner/libc/glibc/tls.h"

uintptr_t ls_glibc_descriptor(uintptr_t thread_pointer, size_t descriptor_size)
{
    return thread_pointer - descriptor_size;
}

struct ls_range ls_glibc_tls(uintptr_t descriptor, size_t descriptor_size, size_t static_size)
{
    return (struct ls_range){descriptor, descriptor + descriptor_size + static_size};
}
