#include "scanner/libc/glibc/symbols.h"

#include <dlfcn.h>
#include <string.h>

enum { HIDDEN_VERSION = 0x8000 };

struct tables {
    ElfW(Sym) * symbols;
    const char *names;
    const uint16_t *versions;
    const uint32_t *gnu_hash, *classic_hash;
    const ElfW(Rela) * data_relocations, *call_relocations;
    size_t data_count, call_count;
    size_t nameless_count; /* Of the first data relocations. */
};

static struct tables tables_of(const struct link_map *module)
{
    struct tables tables = {0};
    for (const ElfW(Dyn) *entry = module->l_ld; entry && entry->d_tag != DT_NULL; entry++) {
        /* The loader relocates these entries only where they are writable. */
        uintptr_t address = entry->d_un.d_ptr;
        void *at = (void *)(address < module->l_addr ? address + module->l_addr : address);
        if (entry->d_tag == DT_SYMTAB)
            tables.symbols = at;
        else if (entry->d_tag == DT_STRTAB)
            tables.names = at;
        else if (entry->d_tag == DT_VERSYM)
            tables.versions = at;
        else if (entry->d_tag == DT_GNU_HASH)
            tables.gnu_hash = at;
        else if (entry->d_tag == DT_HASH)
            tables.classic_hash = at;
        else if (entry->d_tag == DT_RELA)
            tables.data_relocations = at;
        else if (entry->d_tag == DT_RELASZ)
            tables.data_count = entry->d_un.d_val / sizeof(ElfW(Rela));
        else if (entry->d_tag == DT_RELACOUNT)
            tables.nameless_count = entry->d_un.d_val;
        else if (entry->d_tag == DT_JMPREL)
            tables.call_relocations = at;
        else if (entry->d_tag == DT_PLTRELSZ)
            tables.call_count = entry->d_un.d_val / sizeof(ElfW(Rela));
    }
    return tables;
}

static bool defines(const struct tables *tables, uint32_t index, const char *name)
{
    const ElfW(Sym) *symbol = &tables->symbols[index];
    return symbol->st_shndx != SHN_UNDEF &&
           !(tables->versions && (tables->versions[index] & HIDDEN_VERSION)) &&
           strcmp(tables->names + symbol->st_name, name) == 0;
}

static uint32_t search_gnu_hash(const struct tables *tables, const char *name)
{
    uint32_t hash = 5381;
    for (const char *letter = name; *letter; letter++)
        hash = hash * 33 + (uint8_t)*letter;
    const uint32_t *header = tables->gnu_hash;
    const uint32_t *buckets = header + 4 + header[2] * (sizeof(ElfW(Addr)) / sizeof *header);
    const uint32_t *chain = buckets + header[0];
    for (uint32_t index = header[0] ? buckets[hash % header[0]] : 0; index; index++) {
        uint32_t link = chain[index - header[1]];
        if ((link | 1) == (hash | 1) && defines(tables, index, name))
            return index;
        if (link & 1)
            break;
    }
    return 0;
}

static uint32_t search_all(const struct tables *tables, const char *name)
{
    for (uint32_t index = 1; tables->classic_hash && index < tables->classic_hash[1]; index++)
        if (defines(tables, index, name))
            return index;
    return 0;
}

struct ls_definition ls_find_in(const struct link_map *module, const char *name)
{
    struct tables tables = module ? tables_of(module) : (struct tables){0};
    if (!tables.symbols || !tables.names)
        return (struct ls_definition){0};
    uint32_t index = tables.gnu_hash ? search_gnu_hash(&tables, name) : search_all(&tables, name);
    if (!index)
        return (struct ls_definition){0};
    ElfW(Sym) *symbol = &tables.symbols[index];
    void *address = (void *)(module->l_addr + symbol->st_value);
    if (ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC)
        address = ((void *(*)(void))address)();
    return (struct ls_definition){module, symbol, address};
}

uintptr_t *ls_next_import_slot(const struct link_map *module, const char *name, size_t *cursor)
{
    struct tables tables = tables_of(module);
    *cursor = ls_max(*cursor, tables.nameless_count);
    while (tables.symbols && tables.names && *cursor < tables.data_count + tables.call_count) {
        size_t at = (*cursor)++;
        const ElfW(Rela) *relocation = at < tables.data_count
                                           ? &tables.data_relocations[at]
                                           : &tables.call_relocations[at - tables.data_count];
        size_t index = ELF64_R_SYM(relocation->r_info);
        if (index && tables.symbols[index].st_shndx == SHN_UNDEF &&
            !strcmp(tables.names + tables.symbols[index].st_name, name))
            return (uintptr_t *)(module->l_addr + relocation->r_offset);
    }
    return NULL;
}

bool ls_imports(const struct link_map *module, const char *name)
{
    return ls_next_import_slot(module, name, &(size_t){0}) != NULL;
}

static struct ls_definition find_from(const struct link_map *module, const char *name)
{
    struct ls_definition found = {0};
    for (; module && !found.address; module = module->l_next)
        found = ls_find_in(module, name);
    return found;
}

const struct link_map *ls_first_link_map(void)
{
    return _r_debug.r_map;
}

const struct link_map *ls_link_map_at(uintptr_t address)
{
    struct dl_find_object found;
    return _dl_find_object((void *)address, &found) == 0 ? found.dlfo_link_map : NULL;
}

const struct link_map *ls_own_link_map(void)
{
    return ls_link_map_at((uintptr_t)tables_of);
}

struct ls_definition ls_find_first(const char *name)
{
    return find_from(ls_first_link_map(), name);
}

struct ls_definition ls_find_next(const char *name)
{
    const struct link_map *own = ls_own_link_map();
    return find_from(own ? own->l_next : NULL, name);
}

const struct link_map *ls_libc_link_map(void)
{
    static const struct link_map *libc;
    if (!libc)
        libc = ls_find_first("gnu_get_libc_version").module;
    return libc;
}

bool ls_is_in_libc(uintptr_t address)
{
    const struct link_map *module = ls_link_map_at(address);
    return module && module == ls_libc_link_map();
}
