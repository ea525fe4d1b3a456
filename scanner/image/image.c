/* Picks the reader for an image, and answers the questions that need no walk over sections. */
#include "scanner/image/elf_reader.h"
#include "scanner/image/macho_reader.h"

enum { MAGIC_SIZE = 4 };

const struct ls_image_reader *ls_image_reader(const struct ls_image *image)
{
    return image->format == LS_IMAGE_ELF ? &ls_elf_reader : &ls_macho_reader;
}

uint32_t ls_image_slice_count(struct ls_bytes file)
{
    return ls_max(ls_fat_slice_count(file), 1);
}

ls_error ls_image_open_slice(struct ls_image *image, struct ls_bytes file, uint32_t index)
{
    memset(image, 0, sizeof *image);
    image->bytes = file;
    if (index >= ls_image_slice_count(file))
        return "there is no such slice";
    if (ls_fat_slice_count(file)) {
        ls_error error = ls_fat_slice(file, index, &image->bytes);
        return error ? error : ls_macho_open(image);
    }
    if (file.size >= MAGIC_SIZE && ls_is_elf(file.data))
        return ls_elf_open_file(image);
    if (file.size >= MAGIC_SIZE && ls_is_macho(file.data))
        return ls_macho_open(image);
    return "not an ELF or Mach-O file";
}

ls_error ls_image_open_file(struct ls_image *image, struct ls_bytes file)
{
    return ls_image_open_slice(image, file, 0);
}

ls_error ls_image_open_loaded(struct ls_image *image, const void *header, uintptr_t slide)
{
    memset(image, 0, sizeof *image);
    image->bytes.data = header;
    image->loaded = true;
    image->slide = slide;
    if (header && ls_is_elf(header))
        return ls_elf_open_loaded(image);
    if (header && ls_is_macho(header))
        return ls_macho_open(image);
    return "not an ELF or Mach-O image";
}

bool ls_image_same_build(const struct ls_image *file, const struct ls_image *loaded)
{
    return file->format == loaded->format && file->word_size == loaded->word_size &&
           file->build_id_size == loaded->build_id_size &&
           memcmp(file->build_id, loaded->build_id, file->build_id_size) == 0 &&
           ls_image_reader(file)->same_build(file, loaded);
}

struct ls_image_layout ls_image_layout(const struct ls_image *image)
{
    struct ls_image_layout layout = ls_image_reader(image)->layout(image);
    if (layout.span.end) {
        layout.span.start += image->slide;
        layout.span.end += image->slide;
    }
    if (layout.unwind_header_size)
        layout.unwind_header += image->slide;
    else
        layout.unwind_header = 0;
    return layout;
}

bool ls_image_may_have_symbol(const struct ls_image *image, const char *part)
{
    struct ls_image_table symbols = {0};
    struct ls_bytes names = {0};
    return !ls_image_reader(image)->find_symbols(image, &symbols, &names) && names.size &&
           memmem(names.data, names.size, part, strlen(part));
}

bool ls_symbol_next(struct ls_symbol_walk *walk, struct ls_image_symbol *symbol)
{
    const struct ls_image_reader *reader = ls_image_reader(walk->image);
    __auto_type at = &walk->position;
    if (!at->started) {
        at->started = true;
        walk->error = reader->find_symbols(walk->image, &at->symbols, &at->names);
        at->names = ls_string_table(at->names);
    }
    while (!walk->error && at->next < at->symbols.count) {
        struct ls_cursor record = ls_image_record(at->symbols, at->next++);
        if (!reader->read_symbol(walk->image, record, at->names, symbol))
            continue;
        if (!symbol->name) {
            walk->error = "a symbol's name lies outside the string table";
        } else if (*symbol->name) {
            if (symbol->kind != LS_SYMBOL_THREAD_LOCAL)
                symbol->address += walk->image->slide;
            return true;
        }
    }
    return false;
}
