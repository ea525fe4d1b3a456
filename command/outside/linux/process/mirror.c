#include "command/outside/linux/process/mirror.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>

#include "command/base/must.h"
#include "command/outside/linux/trace/captive.h"
#include "scanner/base/sort.h"

enum {
    WINDOW = 256 << 10,
    RECENT_WINDOWS = 64,
    /* A window that is wanted once more than this is not read in order, and stays. */
    MOST_FETCHES = 3,
    FRESH = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE,
};

static struct mirror {
    struct ls_range reserved;
    LS_VECTOR(struct ls_piece) runs; /* By our addresses, with the shift to the process's. */
    const ls_ranges *contents;
    int memory;
    uint8_t *fetches; /* By window. */
    uintptr_t recent[RECENT_WINDOWS];
    size_t next_recent;
    uintptr_t failure;
    struct sigaction usual;
} mirror;

struct filling {
    uintptr_t shift, reached;
    bool is_fresh;
};

static void fill_part(void *context, struct ls_range part)
{
    struct filling *filling = context;
    if (!filling->is_fresh)
        memset((void *)(filling->reached - filling->shift), 0, part.start - filling->reached);
    filling->reached = part.end;
    if (!ls_memory_read(&mirror.memory, part.start, (void *)(part.start - filling->shift),
                        part.end - part.start) &&
        !mirror.failure)
        mirror.failure = part.start;
}

/* Moving an old window's pages costs far less than having the kernel find and clear new ones. */
static bool make_room(uintptr_t window, bool stays, bool *is_fresh)
{
    uintptr_t *slot = &mirror.recent[mirror.next_recent % RECENT_WINDOWS];
    void *old = stays ? NULL : (void *)*slot;
    if (!stays) {
        *slot = window;
        mirror.next_recent++;
    }
    *is_fresh = !old;
    if (!old)
        return mprotect((void *)window, WINDOW, PROT_READ | PROT_WRITE) == 0;
    return mremap(old, WINDOW, WINDOW, MREMAP_MAYMOVE | MREMAP_FIXED, (void *)window) !=
               MAP_FAILED &&
           mmap(old, WINDOW, PROT_NONE, FRESH | MAP_FIXED, -1, 0) != MAP_FAILED;
}

static void fetch(int number, siginfo_t *fault, void *context)
{
    (void)context;
    uintptr_t window = ls_align_down((uintptr_t)fault->si_addr, WINDOW);
    if (!ls_range_has(mirror.reserved, window)) {
        sigaction(number, &mirror.usual, NULL);
        return;
    }
    int error = errno;
    bool is_fresh;
    if (!make_room(window,
                   ++mirror.fetches[(window - mirror.reserved.start) / WINDOW] > MOST_FETCHES,
                   &is_fresh))
        ls_out_of_memory();
    uintptr_t shift = mirror.runs.items[LS_COUNT_UP_TO(&mirror.runs, window) - 1].shift;
    struct ls_range range = {window + shift, window + shift + WINDOW};
    struct filling filling = {shift, range.start, is_fresh};
    ls_ranges_inside(mirror.contents, range, fill_part, &filling);
    fill_part(&filling, (struct ls_range){range.end, range.end});
    errno = error;
}

static size_t room_for(struct ls_range range)
{
    return ls_align_up(range.end - range.start, WINDOW);
}

ls_error ls_mirror_open(struct ls_space *space, const ls_ranges *ranges, const ls_ranges *contents,
                        int memory, struct ls_arena *arena)
{
    size_t size = WINDOW;
    LS_FOR_EACH (range, ranges)
        size += room_for(*range);
    void *start = mmap(NULL, size, PROT_NONE, FRESH, -1, 0);
    if (start == MAP_FAILED)
        return "there are too few addresses left to mirror its memory; see ulimit -v";
    uintptr_t at = ls_align_up((uintptr_t)start, WINDOW);
    munmap(start, at - (uintptr_t)start);
    munmap((void *)(at + size - WINDOW), (uintptr_t)start + WINDOW - at);
    mirror = (struct mirror){.reserved = {at, at + size - WINDOW},
                             .contents = contents,
                             .memory = memory,
                             .fetches = LS_MUST_NEW(arena, uint8_t, size / WINDOW)};
    LS_FOR_EACH (range, ranges) {
        LS_MUST_PUSH(arena, &mirror.runs,
                     (struct ls_piece){{at, at + room_for(*range)}, range->start - at});
        ls_space_add(space, arena, *range, (const void *)at);
        at += room_for(*range);
    }
    struct sigaction action = {.sa_sigaction = fetch, .sa_flags = SA_SIGINFO};
    sigset_t faults;
    sigemptyset(&faults);
    sigaddset(&faults, SIGSEGV);
    sigaction(SIGSEGV, &action, &mirror.usual);
    sigprocmask(SIG_UNBLOCK, &faults, NULL);
    return NULL;
}

uintptr_t ls_mirror_failure(void)
{
    return mirror.failure;
}

void ls_mirror_close(void)
{
    if (!mirror.contents)
        return;
    sigaction(SIGSEGV, &mirror.usual, NULL);
    munmap((void *)mirror.reserved.start, mirror.reserved.end - mirror.reserved.start);
    mirror = (struct mirror){0};
}
