#include "scanner/libc/glibc/loader_state.h"

#include "scanner/libc/glibc/symbols.h"

#pragma weak _r_debug

bool ls_is_relocated(void)
{
    static const volatile void *const volatile self = &self;
    return self == &self;
}

static const struct r_debug *named_in(const ElfW(Dyn) * entry)
{
    for (; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_DEBUG)
            return (const struct r_debug *)entry->d_un.d_ptr;
    return NULL;
}

/* The first relocations are made on the stack that the kernel gave, at whose top it describes the
 * executable by these three entries in a row. */
static const ElfW(Dyn) * executables_dynamic_section(void)
{
    const volatile uintptr_t *vector = __builtin_frame_address(0);
    while (vector[0] != AT_PHDR || vector[2] != AT_PHENT || vector[3] != sizeof(ElfW(Phdr)) ||
           vector[4] != AT_PHNUM)
        vector++;
    const ElfW(Phdr) *segments = (const ElfW(Phdr) *)vector[1];
    uintptr_t slide = 0, dynamic = 0;
    for (size_t i = 0; i < vector[5]; i++) {
        if (segments[i].p_type == PT_PHDR)
            slide = (uintptr_t)segments - segments[i].p_vaddr;
        else if (segments[i].p_type == PT_DYNAMIC)
            dynamic = segments[i].p_vaddr;
    }
    return dynamic ? (const ElfW(Dyn) *)(slide + dynamic) : NULL;
}

const struct r_debug *ls_loader_state(void)
{
    static const struct r_debug *state;
    if (!state) {
        bool has_import = ls_is_relocated() && &_r_debug && _r_debug.r_map;
        const struct r_debug *named =
            named_in(has_import ? _r_debug.r_map->l_ld : executables_dynamic_section());
        state = named ? named : &_r_debug;
    }
    return state;
}

bool ls_loader_is_busy(void)
{
    return ls_loader_state()->r_state == RT_ADD;
}

bool ls_loader_lists_namespaces(void)
{
    return ls_find_in_glibc("_dl_find_object").address != NULL;
}

/* struct r_debug_extended, which older headers lack. */
const struct r_debug *ls_next_namespace(const struct r_debug *space)
{
    return ls_loader_state()->r_version >= 2 ? *(const struct r_debug *const *)(space + 1) : NULL;
}
