/* Linked into a program by leakscan-wrap, whose flags send its calls of these functions here. The
 * allocator's own are made hidden, so that shared libraries bind to leakscan's hooks instead. */
#include <stddef.h>
#include <stdint.h>

#include "runtime/host/linux/wrapped.h"

/* link.cmake reads the names from these rows. */
#define CALLS(ROW)                \
    ROW(malloc, STANDARD)         \
    ROW(free, STANDARD)           \
    ROW(calloc, STANDARD)         \
    ROW(realloc, STANDARD)        \
    ROW(posix_memalign, OPTIONAL) \
    ROW(aligned_alloc, OPTIONAL)  \
    ROW(memalign, OPTIONAL)       \
    ROW(valloc, OPTIONAL)         \
    ROW(mallocx, EXTENDED)        \
    ROW(rallocx, EXTENDED)        \
    ROW(xallocx, EXTENDED)        \
    ROW(dallocx, EXTENDED)        \
    ROW(sdallocx, EXTENDED)       \
    ROW(mallctl, EXTENDED)        \
    ROW(mallctlbymib, EXTENDED)

#define STANDARD __attribute__((visibility("hidden")))
#define OPTIONAL __attribute__((visibility("hidden"), weak))
/* leakscan exports no hooks for these, so libraries must still find the allocator's. */
#define EXTENDED __attribute__((visibility("default"), weak))

typedef uintptr_t word;
typedef word any_function(word, word, word, word, word, word);

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
#define DECLARE(name, kind) any_function __real_##name kind;
CALLS(DECLARE)

/* lld takes a symbol's visibility from references by its plain name. */
#define HIDE_STANDARD(name) __asm__(".hidden " #name);
#define HIDE_OPTIONAL(name) __asm__(".weak " #name "\n.hidden " #name);
#define HIDE_EXTENDED(name)
#define HIDE(name, kind) HIDE_##kind(name)
CALLS(HIDE)

any_function usable_size __asm__("malloc_usable_size") EXTENDED;
any_function name_to_numbers __asm__("mallctlnametomib") EXTENDED;

#define NUMBER(name, kind) AT_##name,
enum { CALLS(NUMBER) };

#define DESCRIBE(name, kind) {#name, __real_##name, __real_##name},
static struct ls_wrapped_call calls[] = {CALLS(DESCRIBE){"malloc_usable_size", usable_size, NULL},
                                         {"mallctlnametomib", name_to_numbers, NULL},
                                         {0}};

#define DEFINE(name, kind)                                                  \
    __attribute__((visibility("hidden")))                                   \
    word __wrap_##name(word a, word b, word c, word d, word e, word f)      \
    {                                                                       \
        return ((any_function *)calls[AT_##name].target)(a, b, c, d, e, f); \
    }
CALLS(DEFINE)
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

/* Before any constructor, so that no block is missed. */
static void start(void)
{
    leakscan_use_wrapped_calls(calls);
}

__attribute__((used, section(".preinit_array"))) static void (*const entry)(void) = start;
