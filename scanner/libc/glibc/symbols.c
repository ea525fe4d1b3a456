#include "scanner/libc/glibc/symbols.h"

#include <string.h>

#include "scanner/libc/glibc/loader_state.h"
#include "scanner/libc/modules.h"

enum { HIDDEN_VERSION = 0x8000 };

extern const ElfW(Dyn) ls_own_dynamic_section[] __asm__("_DYNAMIC")
    __attribute__((visibility("hidden")));

struct tables {
    ElfW(Sym) * symbols;
    const char *names;
    size_t soname; /* In `names`, or 0. */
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
        else if (entry->d_tag == DT_SONAME)
            tables.soname = entry->d_un.d_val;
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
    return symbol->st_shndx != SHN_UNDEF && symbol->st_value &&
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

static ElfW(Sym) * symbol_in(const struct link_map *module, const char *name)
{
    struct tables tables = module ? tables_of(module) : (struct tables){0};
    if (!tables.symbols || !tables.names)
        return NULL;
    uint32_t index = tables.gnu_hash ? search_gnu_hash(&tables, name) : search_all(&tables, name);
    return index ? &tables.symbols[index] : NULL;
}

bool ls_defines(const struct link_map *module, const char *name)
{
    return symbol_in(module, name) != NULL;
}

struct ls_definition ls_find_in(const struct link_map *module, const char *name)
{
    ElfW(Sym) *symbol = symbol_in(module, name);
    if (!symbol)
        return (struct ls_definition){0};
    void *address = (void *)(module->l_addr + symbol->st_value);
    if (ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC)
        address = ((void *(*)(void))address)();
    return (struct ls_definition){module, symbol, address};
}

bool ls_any_reference(const struct link_map *module, ls_reference_test *test, void *context)
{
    struct tables tables = tables_of(module);
    size_t count = tables.symbols && tables.names ? tables.data_count + tables.call_count : 0;
    for (size_t at = tables.nameless_count; at < count; at++) {
        const ElfW(Rela) *relocation = at < tables.data_count
                                           ? &tables.data_relocations[at]
                                           : &tables.call_relocations[at - tables.data_count];
        size_t index = ELF64_R_SYM(relocation->r_info);
        struct ls_reference reference = {module, tables.names + tables.symbols[index].st_name,
                                         (uintptr_t *)(module->l_addr + relocation->r_offset),
                                         tables.symbols[index].st_shndx == SHN_UNDEF};
        if (index && test(&reference, context))
            return true;
    }
    return false;
}

static bool is_import_of(const struct ls_reference *reference, void *name)
{
    return reference->is_import && !strcmp(reference->name, name);
}

bool ls_imports(const struct link_map *module, const char *name)
{
    return ls_any_reference(module, is_import_of, (void *)name);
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
    return ls_loader_state()->r_map;
}

const struct link_map *ls_link_map_at(uintptr_t address)
{
    struct ls_loaded_module module;
    return ls_module_at(address, &module) ? module.handle : NULL;
}

const struct link_map *ls_own_link_map(void)
{
    const struct link_map *module = ls_first_link_map();
    while (module && module->l_ld != ls_own_dynamic_section)
        module = module->l_next;
    return module;
}

const char *ls_soname(const struct link_map *module)
{
    struct tables tables = tables_of(module);
    return tables.names ? tables.names + tables.soname : "";
}

bool ls_needs_library(const struct link_map *module, const char *soname)
{
    const char *names = tables_of(module).names;
    for (const ElfW(Dyn) *entry = module->l_ld; names && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_NEEDED && !strcmp(names + entry->d_un.d_val, soname))
            return true;
    return false;
}

static const struct link_map *link_map_named(const char *soname)
{
    const struct link_map *module = ls_first_link_map();
    while (module && strcmp(ls_soname(module), soname) != 0)
        module = module->l_next;
    return module;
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
        libc = link_map_named("libc.so.6");
    return libc;
}

struct ls_definition ls_find_in_glibc(const char *name)
{
    struct ls_definition found = ls_find_in(ls_libc_link_map(), name);
    /* Before glibc 2.34 these were libraries of their own. */
    if (!found.address)
        found = ls_find_in(link_map_named("libpthread.so.0"), name);
    if (!found.address)
        found = ls_find_in(link_map_named("libdl.so.2"), name);
    for (const struct link_map *module = ls_first_link_map(); module && !found.address;
         module = module->l_next)
        if (module->l_addr == ls_loader_state()->r_ldbase)
            found = ls_find_in(module, name);
    return found;
}

bool ls_is_in_libc(uintptr_t address)
{
    const struct link_map *module = ls_link_map_at(address);
    return module && module == ls_libc_link_map();
}
