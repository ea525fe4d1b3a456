/* The hooks for mappings and threads, by names that a program cannot take. */
#ifndef LS_RUNTIME_HOOKS_LINUX_RESOURCE_HOOKS_H
#define LS_RUNTIME_HOOKS_LINUX_RESOURCE_HOOKS_H

#include <pthread.h>
#include <sys/mman.h>
#include <threads.h>

__typeof__(mmap) ls_hook_mmap;
__typeof__(mremap) ls_hook_mremap;
__typeof__(pthread_create) ls_hook_pthread_create;
__typeof__(thrd_create) ls_hook_thrd_create;

#endif
