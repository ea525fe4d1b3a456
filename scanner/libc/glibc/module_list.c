#include "scanner/libc/glibc/module_list.h"

#include <stdatomic.h>

#include "scanner/base/system.h"
#include "scanner/libc/glibc/loader_state.h"
#include "scanner/libc/glibc/symbols.h"
#include "scanner/pages/mappings.h"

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

/* Private parts of a link_map, which keep their order but not their place between versions. */
struct private_headers {
    const ElfW(Phdr) * segments;
    uintptr_t entry;
    uint16_t count;
};

static struct {
    _Atomic size_t headers, span; /* In words. `span` is set last, and stays 0 if it is unknown. */
} places;

/* The C library starts at its slide, so we know what its own link_map holds there. */
static bool find_places(void)
{
    const struct link_map *libc = ls_libc_link_map();
    if (places.span || !libc)
        return places.span;
    const uintptr_t *word = (const uintptr_t *)libc;
    const ElfW(Ehdr) *file = (const ElfW(Ehdr) *)libc->l_addr;
    for (size_t i = sizeof *libc / sizeof *word; !places.span && i < LINK_MAP_WORDS; i++) {
        if (word[i] == libc->l_addr + file->e_phoff && (uint16_t)word[i + 2] == file->e_phnum)
            places.headers = i;
        else if (places.headers && word[i] == libc->l_addr && word[i + 1] > (uintptr_t)libc->l_ld)
            places.span = i;
    }
    return places.span;
}

/* Whether the address is the module's own, and not in a gap of its span. An ls_image would say so
 * too, but takes a kilobyte of a stack that may be a small coroutine's. */
static bool read_headers(struct ls_loaded_module *module, uintptr_t address)
{
    const struct private_headers *headers =
        (const void *)((const uintptr_t *)module->handle + places.headers);
    /* A module that is being unloaded is unmapped before it leaves the list. */
    if (ls_loader_state()->r_state == RT_DELETE && !ls_is_readable((uintptr_t)headers->segments))
        return false;
    bool is_own = false;
    for (size_t i = 0; i < headers->count; i++) {
        const ElfW(Phdr) *segment = &headers->segments[i];
        uintptr_t start = module->slide + segment->p_vaddr;
        if (segment->p_type == PT_GNU_EH_FRAME)
            module->unwind_header = start;
        is_own |= segment->p_type == PT_LOAD && address - start < segment->p_memsz;
    }
    return is_own;
}

static bool walk(uintptr_t address, struct ls_loaded_module *module)
{
    for (const struct link_map *map = ls_first_link_map(); map;
         map = __atomic_load_n(&map->l_next, __ATOMIC_ACQUIRE)) {
        const uintptr_t *span = (const uintptr_t *)map + places.span;
        struct ls_loaded_module found = {
            .handle = map, .path = map->l_name, .slide = map->l_addr, .span = {span[0], span[1]}};
        if (ls_range_has(found.span, address) && read_headers(&found, address)) {
            *module = found;
            return true;
        }
    }
    return false;
}

bool ls_module_list_find(uintptr_t address, struct ls_loaded_module *module)
{
    if (!find_places())
        return false;
    uint64_t at_start = walks++;
    bool found = walk(address, module);
    end_walk(at_start);
    return found;
}
