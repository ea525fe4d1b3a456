/* The roots in each module's data. */
#include <string.h>

#include "scanner/base/sort.h"
#include "scanner/roots/root_set.h"

/* What the loader protected holds no heap pointer, unless the program has lifted the protection. */
static bool was_made_writable(const struct ls_root_set *roots, struct ls_range range)
{
    const ls_mappings *mappings = &roots->subject->mappings;
    for (size_t at = LS_COUNT_UP_TO(mappings, range.end - 1);
         at && mappings->items[at - 1].range.end > range.start; at--)
        if (mappings->items[at - 1].writable)
            return true;
    return false;
}

static void add_sections(struct ls_root_set *roots, struct ls_module_roots *module)
{
    bool is_allocator = ls_range_has(module->span, roots->subject->allocator_code);
    struct ls_section_walk walk = {.image = &module->source->image,
                                   .minimal = roots->options.minimal_sections};
    for (struct ls_section section; ls_section_next(&walk, &section);) {
        if (!section.writable || section.takes_no_space)
            continue;
        struct ls_range range = {section.address, section.address + section.size};
        *(section.zero_fill ? &module->zeroed_size : &module->data_size) += section.size;
        ls_ranges_add(&roots->accounted, roots->arena, range);
        bool scan = section.scan || (section.read_only_after_load && !walk.minimal &&
                                     was_made_writable(roots, range));
        if (scan && !is_allocator)
            ls_root_set_add(roots,
                            (struct ls_root_span){
                                range, LS_ROOT_GLOBAL, (uint32_t)roots->modules.count,
                                ls_arena_text(roots->arena, section.name, strlen(section.name)),
                                LS_SPAN_WORDS});
    }
}

void ls_root_set_add_modules(struct ls_root_set *roots)
{
    LS_FOR_EACH (source, &roots->subject->modules) {
        struct ls_image_layout layout = ls_image_layout(&source->image);
        struct ls_module_roots module = {
            .source = source, .span = layout.span, .tls_size = layout.tls_size};
        if (!LS_RESERVE(roots->arena, &roots->modules, 1))
            return;
        add_sections(roots, &module);
        LS_PUSH(roots->arena, &roots->modules, module);
    }
}
