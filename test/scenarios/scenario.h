/* Small routines shared by the scenarios, in C and C++. test/support/scenario.py describes the
 * comment lines at the top of a scenario. */
#ifndef SCENARIO_H
#define SCENARIO_H

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <gnu/libc-version.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __clang__
#define NOINLINE __attribute__((noinline, unused))
#else
#define NOINLINE __attribute__((noipa, unused))
#endif

/* Makes the compiler believe that a value, and the memory behind it, is used. */
#define USE(x) __asm__ volatile("" : : "r"(x) : "memory")
/* Put after a call to stop it from becoming a jump. */
#define NO_TAIL() __asm__ volatile("" : : : "memory")
#define CHECK(c) ((c) ? (void)0 : check_failed(__LINE__, #c))

static NOINLINE void check_failed(int line, const char *what)
{
    dprintf(1, "failed at line %d: %s\n", line, what);
    _exit(3);
}

/* Ends a scenario that this machine cannot run. */
static NOINLINE void skip_unless(int possible)
{
    if (!possible)
        _exit(77);
}

/* From 2.38 on, glibc's exit waits for the lock of every stream, with or without leakscan. */
static inline int exit_passes_locked_streams(void)
{
    return strverscmp(gnu_get_libc_version(), "2.38") < 0;
}

/* Returns its argument in a way the compiler cannot see through. */
static inline size_t opaque(size_t n)
{
    __asm__ volatile("" : "+r"(n));
    return n;
}

/* A fully written heap block that contains no pointers. */
static NOINLINE void *block(size_t size)
{
    void *p = malloc(size);
    USE(p);
    CHECK(p != NULL);
    memset(p, 0x11, size);
    return p;
}

static NOINLINE int filled(const void *p, int byte, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if (((const unsigned char *)p)[i] != byte)
            return 0;
    return 1;
}

/* Stores a new block in *slot without the caller ever seeing its address. */
static NOINLINE void put(void *volatile *slot, size_t size)
{
    *slot = block(size);
}

/* The complement of a new block's address, which no scanner takes for a pointer. */
static NOINLINE uintptr_t disguised(size_t size)
{
    return ~(uintptr_t)block(size);
}

static NOINLINE void disguise_each(uintptr_t *masked, int count)
{
    for (int i = 0; i < count; i++)
        masked[i] = disguised(100);
}

static NOINLINE void lose(size_t size)
{
    void *p = block(size);
    USE(p);
}

/* The one deliberate leak of an otherwise clean program: 77 bytes. */
static NOINLINE void lose_marker(void)
{
    lose(77);
    NO_TAIL();
}

/* From the folder named after the processor. */
#include "cpu.h"

#define scrub() scrub_depth(32768)

static NOINLINE void say_ok(void)
{
    CHECK(write(1, "ok\n", 3) == 3);
}

/* The usual last step of a scenario; yields the exit status. */
#define finish() (scrub(), say_ok(), scrub(), 0)

static int ready_count __attribute__((unused));

static NOINLINE void announce(void)
{
    __atomic_add_fetch(&ready_count, 1, __ATOMIC_SEQ_CST);
}

static NOINLINE void await_ready(int count)
{
    while (__atomic_load_n(&ready_count, __ATOMIC_SEQ_CST) < count)
        usleep(1000);
}

static NOINLINE void announce_and_block(void)
{
    announce();
    while (opaque(1))
        pause();
}

/* Blocks for good with the callers' frames live. The scrub comes before the call,
   whose prologue may push a stale register just to align the stack. */
#define park() (scrub(), announce_and_block())

static NOINLINE pthread_t start(void *(*body)(void *), void *arg)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, body, arg) == 0);
    return thread;
}

/* A whole scenario: loses the marker once a thread that runs `body` is ready. */
static NOINLINE int lose_marker_beside(void *(*body)(void *))
{
    start(body, NULL);
    await_ready(1);
    lose_marker();
    return finish();
}

/* A thread body that keeps a 200-byte block on its stack and parks. */
static NOINLINE void *hold_and_park(void *arg)
{
    void *volatile held;
    put(&held, 200);
    park();
    USE(held);
    return arg;
}

static NOINLINE void run_thread(void *(*body)(void *), void *arg)
{
    CHECK(pthread_join(start(body, arg), NULL) == 0);
}

/* Waits until the thread that stores its kernel id in *tid has ceased to exist. */
static NOINLINE void await_gone(const volatile long *tid)
{
    while (*tid == 0 || syscall(SYS_tgkill, getpid(), *tid, 0) == 0)
        usleep(1000);
}

/* A whole number of pages, whatever the page size. */
enum { PAGES = 65536 };

static NOINLINE void *map_pages(size_t size)
{
    void *p = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE,
                   -1, 0);
    CHECK(p != MAP_FAILED);
    return p;
}

/* An open file of `size` zeroes that has no name. */
static NOINLINE int scratch_file(off_t size)
{
    char name[] = "scratch-XXXXXX";
    int fd = mkstemp(name);
    CHECK(fd >= 0 && unlink(name) == 0 && ftruncate(fd, size) == 0);
    return fd;
}

/* Runs `body` in a forked child, which then calls exit(0). Returns the child's exit status. */
static NOINLINE int status_of_child(void (*body)(void))
{
    int status;
    pid_t child = fork();
    CHECK(child >= 0);
    if (child == 0) {
        body();
        scrub();
        exit(0);
    }
    CHECK(waitpid(child, &status, 0) == child && WIFEXITED(status));
    return WEXITSTATUS(status);
}

static NOINLINE void *load(const char *path, int flags)
{
    CHECK(path != NULL);
    void *module = dlopen(path, flags);
    CHECK(module != NULL);
    return module;
}

/* Calls `void name(void)` in a loaded module. */
static NOINLINE void call_in(void *module, const char *name)
{
    void (*fn)(void) = (void (*)(void))dlsym(module, name);
    CHECK(fn != NULL);
    fn();
    NO_TAIL();
}

#endif
