/* What the workloads in C share. */
#ifndef WORKLOAD_H
#define WORKLOAD_H

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NOINLINE __attribute__((noinline))
/* Keeps a value, and after a call the caller's frame, from being optimised away. */
#define USE(value) __asm__ volatile("" : : "g"(value) : "memory")

static inline uint64_t next_random(uint64_t *state)
{
    *state ^= *state << 13;
    *state ^= *state >> 7;
    *state ^= *state << 17;
    return *state;
}

static inline void require(int condition, const char *complaint)
{
    if (!condition) {
        fprintf(stderr, "%s\n", complaint);
        exit(2);
    }
}

#endif
