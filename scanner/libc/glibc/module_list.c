#include "scanner/libc/glibc/module_list.h"

#include <stdatomic.h>

#include "scanner/base/system.h"
#include "scanner/libc/glibc/loader_state.h"
#include "scanner/libc/glibc/symbols.h"
#include "scanner/os/mappings.h"

enum {
    LINK_MAP_WORDS = 140, /* Fewer than any version's has. */
    LONGEST_WAIT_NS = 2000000000,
    ERA_SHIFT = 32,
};

/* The low half counts the walks under way. A thread can vanish in one, by a fork or a jump out of
 * a signal handler: whoever tires of waiting begins a new era, in the high half, that has none. */
static _Atomic uint64_t walks;

static void end_walk(uint64_t at_start)
{
    uint64_t now = walks;
    while (now >> ERA_SHIFT == at_start >> ERA_SHIFT &&
           !atomic_compare_exchange_weak(&walks, &now, now - 1))
        continue;
}

void ls_modules_await_readers(void)
{
    if (ls_loader_state()->r_state != RT_DELETE)
        return;
    /* The record has left the list. A walk that this does not see begins after that. */
    atomic_thread_fence(memory_order_seq_cst);
    uint64_t deadline = 0;
    for (uint64_t seen; (uint32_t)(seen = walks); ls_system_sleep_us(1)) {
        uint64_t now = ls_system_monotonic_ns();
        if (!deadline)
            deadline = now + LONGEST_WAIT_NS;
        else if (now > deadline)
            atomic_compare_exchange_strong(&walks, &seen, ((seen >> ERA_SHIFT) + 1) << ERA_SHIFT);
    }
}

/* Where a link_map has l_map_start and l_map_end, which are private. The C library starts at its
 * slide, so its own shows them. 0 if it does not. */
static size_t span_index(void)
{
    static _Atomic size_t index;
    const struct link_map *libc = ls_libc_link_map();
    const uintptr_t *word = (const uintptr_t *)libc;
    for (size_t i = sizeof *libc / sizeof *word; libc && !index && i < LINK_MAP_WORDS; i++)
        if (word[i] == libc->l_addr && word[i + 1] > (uintptr_t)libc->l_ld)
            index = i;
    return index;
}

/* Whether the address is the module's own, and not in a gap of its span. */
static LS_NOINLINE bool read_headers(struct ls_loaded_module *module, uintptr_t address)
{
    /* A module that is being unloaded is unmapped before it leaves the list. */
    if (ls_loader_state()->r_state == RT_DELETE && !ls_is_readable(module->span.start))
        return false;
    struct ls_image image;
    if (!ls_module_image(module, NULL, &image))
        return true;
    module->unwind_header = ls_image_layout(&image).unwind_header;
    return ls_image_part(&image, (struct ls_range){address, address + 1}).end;
}

static bool walk(uintptr_t address, size_t index, struct ls_loaded_module *module)
{
    for (const struct link_map *map = ls_first_link_map(); map;
         map = __atomic_load_n(&map->l_next, __ATOMIC_ACQUIRE)) {
        const uintptr_t *word = (const uintptr_t *)map + index;
        struct ls_loaded_module found = {
            .handle = map, .path = map->l_name, .slide = map->l_addr, .span = {word[0], word[1]}};
        if (ls_range_has(found.span, address) && read_headers(&found, address)) {
            *module = found;
            return true;
        }
    }
    return false;
}

bool ls_module_list_find(uintptr_t address, struct ls_loaded_module *module)
{
    size_t index = span_index();
    uint64_t at_start = walks++;
    bool found = index && walk(address, index, module);
    end_walk(at_start);
    return found;
}
