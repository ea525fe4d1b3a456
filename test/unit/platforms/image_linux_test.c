/* The section walker on the images that the real loader mapped for this process. */
#include <dlfcn.h>
#include <link.h>

#include "scanner/base/file.h"
#include "test/fuzz/image_invariants.h"

static void *variable;
static int modules_seen;

static bool scans(const struct ls_image *image, const void *address)
{
    struct ls_section_walk walk = {.image = image};
    for (struct ls_section section; ls_section_next(&walk, &section);) {
        if (section.scan && (uintptr_t)address - section.address < section.size)
            return true;
    }
    return false;
}

static uintptr_t address_of(const struct ls_image *image, const char *name)
{
    struct ls_symbol_walk walk = {.image = image};
    for (struct ls_image_symbol symbol; ls_symbol_next(&walk, &symbol);) {
        if (strcmp(symbol.name, name) == 0)
            return symbol.address;
    }
    return 0;
}

static void check_program(const struct ls_image *image)
{
    CHECK(scans(image, &variable));
    CHECK(!scans(image, "a constant"));
    CHECK(ls_range_has(ls_image_layout(image).span, (uintptr_t)check_program));
}

static void check_libc(const struct ls_image *image)
{
    /* A function that no sanitizer replaces. */
    CHECK_EQUAL(address_of(image, "insque"), dlsym(RTLD_NEXT, "insque"));
    CHECK(scans(image, stdout));
    CHECK(ls_image_layout(image).tls_size > 0);
}

static int check_module(struct dl_phdr_info *module, size_t size, void *unused)
{
    (void)size, (void)unused;
    bool is_program = !*module->dlpi_name;
    if (!is_program && !strstr(module->dlpi_name, "/libc.so"))
        return 0;
    struct ls_image file, by_header, by_table;
    struct ls_bytes bytes;
    CHECK(!ls_image_open_program_headers(&by_table, module->dlpi_phdr, module->dlpi_phnum,
                                         module->dlpi_addr));
    CHECK(!ls_image_open_loaded(&by_header, (void *)ls_image_layout(&by_table).span.start,
                                module->dlpi_addr));
    CHECK(!ls_file_map(is_program ? "/proc/self/exe" : module->dlpi_name, &bytes));
    CHECK(!ls_image_open_file(&file, bytes));
    file.slide = module->dlpi_addr;

    const struct ls_image *images[] = {&file, &by_header, &by_table};
    for (size_t i = 0; i < LS_COUNT_OF(images); i++) {
        CHECK(ls_image_same_build(&file, images[i]));
        check_sections(images[i], false);
        (is_program ? check_program : check_libc)(images[i]);
    }
    ls_file_unmap(&bytes);
    modules_seen++;
    return 0;
}

int main(void)
{
    dl_iterate_phdr(check_module, NULL);
    CHECK_EQUAL(modules_seen, 2);
    return 0;
}
