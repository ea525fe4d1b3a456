#include "scanner/libc/stream_lists.h"

#include <stdio.h>

#include "scanner/libc/glibc/layout.h"
#include "scanner/libc/glibc/symbols.h"

enum {
    WORD = sizeof(uintptr_t),
    MOST_STREAMS = 1 << 24,
    /* From glibc 2.40 on the list is doubly linked. Before, this word is unused. */
    BACK_LINK = offsetof(FILE, _freeres_buf) + WORD,
    /* popen's streams have, after the table of functions, a process id, a second link and then
     * their lock. No other kind has its lock there. */
    PIPE_LINK = sizeof(FILE) + 2 * sizeof(uintptr_t),
    PIPE_LOCK = PIPE_LINK + WORD,
};

static void add_word(ls_ranges *links, struct ls_arena *arena, uintptr_t address)
{
    ls_ranges_add(links, arena, (struct ls_range){address, address + WORD});
}

static bool is_standard_stream_variable(uintptr_t address)
{
    static const char *const names[] = {"stdin", "stdout", "stderr"};
    for (size_t i = 0; i < LS_COUNT_OF(names); i++)
        if ((uintptr_t)ls_find_in(ls_libc_link_map(), names[i]).address == address)
            return true;
    return false;
}

/* The heads of two lists have no name, so a variable of the library that points to the first stream
 * is taken for one. Should the library use that stream itself, a second variable keeps it. */
static void add_head(struct ls_address_space space, uintptr_t first, ls_ranges *links,
                     struct ls_arena *arena)
{
    struct ls_range library = space.libc->module.span;
    ls_ranges_sort(links);
    for (size_t i = 0; first && i < space.mappings->count; i++) {
        const struct ls_mapping *mapping = &space.mappings->items[i];
        uintptr_t end = mapping->writable ? ls_min(mapping->range.end, library.end) : 0;
        for (uintptr_t at = ls_max(mapping->range.start, library.start); at < end; at += WORD) {
            if (ls_space_word(space.memory, at) == first && !is_standard_stream_variable(at) &&
                !ls_ranges_overlap(links, (struct ls_range){at, at + WORD})) {
                add_word(links, arena, at);
                return;
            }
        }
    }
}

void ls_list_stream_links(struct ls_address_space space, ls_ranges *links, struct ls_arena *arena)
{
    uintptr_t link = (uintptr_t)ls_find_in(ls_libc_link_map(), "_IO_list_all").address;
    uintptr_t newest_pipe = 0, last_unbuffered = 0;
    for (size_t count = 0; link && count < MOST_STREAMS; count++) {
        uintptr_t stream = ls_space_word(space.memory, link);
        add_word(links, arena, link);
        if (!stream)
            break;
        add_word(links, arena, stream + BACK_LINK);
        /* At exit, streams that lose their buffers are put on a third list. */
        add_word(links, arena, stream + offsetof(FILE, _freeres_list));
        if (ls_space_word(space.memory, stream + offsetof(FILE, _freeres_buf)))
            last_unbuffered = stream;
        if (ls_space_word(space.memory, stream + offsetof(FILE, _lock)) == stream + PIPE_LOCK) {
            add_word(links, arena, stream + PIPE_LINK);
            newest_pipe = newest_pipe ? newest_pipe : stream;
        }
        link = stream + offsetof(FILE, _chain);
    }
    add_head(space, newest_pipe, links, arena);
    add_head(space, last_unbuffered, links, arena);
}
