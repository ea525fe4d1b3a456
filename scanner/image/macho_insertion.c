#include "scanner/image/insertion.h"

#include "scanner/base/output.h"
#include "scanner/base/vector.h"
#include "scanner/image/macho_reader.h"

enum { LC_CODE_SIGNATURE = 0x1d, CODE_DIRECTORY_SLOT = 0 };
enum { CS_RESTRICT = 0x800, CS_REQUIRE_LV = 0x2000, CS_RUNTIME = 0x10000 };

/* Signatures are big-endian. Gives 0 past the end. */
static uint32_t number_at(struct ls_bytes bytes, uint64_t offset)
{
    struct ls_cursor in = ls_cursor_over(bytes.data, bytes.size);
    ls_cursor_take(&in, offset);
    return __builtin_bswap32(ls_cursor_u32(&in));
}

static struct ls_bytes signature_of(const struct ls_image *image)
{
    struct ls_bytes signature = {0};
    struct ls_cursor command;
    uint64_t position = 0;
    if (!ls_macho_next_command(image, LC_CODE_SIGNATURE, &position, &command))
        return signature;
    uint32_t offset = ls_cursor_u32(&command);
    bool fits = ls_bytes_part(image->bytes, offset, ls_cursor_u32(&command), &signature);
    return fits ? signature : (struct ls_bytes){0};
}

/* After the magic number and the length come a count, and a slot and an offset for each part. */
static uint32_t signing_flags(struct ls_bytes signature)
{
    enum { COUNT_AT = 8, PARTS_AT = 12, PART_SIZE = 8, FLAGS_IN_DIRECTORY = 12 };
    uint64_t end =
        ls_min(PARTS_AT + (uint64_t)number_at(signature, COUNT_AT) * PART_SIZE, signature.size);
    for (uint64_t at = PARTS_AT; at + PART_SIZE <= end; at += PART_SIZE)
        if (number_at(signature, at) == CODE_DIRECTORY_SLOT)
            return number_at(signature,
                             (uint64_t)number_at(signature, at + 4) + FLAGS_IN_DIRECTORY);
    return 0;
}

static bool mentions(struct ls_bytes signature, const char *entitlement)
{
    return signature.size &&
           memmem(signature.data, signature.size, entitlement, strlen(entitlement));
}

static bool has_restrict_segment(const struct ls_image *image)
{
    struct ls_macho_segment segment;
    for (uint64_t at = 0; ls_macho_next_segment_command(image, &at, &segment);)
        if (!strcmp(segment.name, "__RESTRICT"))
            return true;
    return false;
}

static struct ls_obstacle slice_obstacle(const struct ls_image *image)
{
    struct ls_bytes signature = signature_of(image);
    uint32_t flags = signing_flags(signature);
    if (flags & CS_RESTRICT || has_restrict_segment(image))
        return (struct ls_obstacle){"is restricted", false};
    if (flags & CS_RUNTIME && !mentions(signature, "cs.allow-dyld-environment-variables"))
        return (struct ls_obstacle){"has the hardened runtime", false};
    /* dyld ends a program when it fails to load an inserted library. */
    if (flags & (CS_RUNTIME | CS_REQUIRE_LV) &&
        !mentions(signature, "cs.disable-library-validation"))
        return (struct ls_obstacle){"loads only libraries of its own signer", true};
    return (struct ls_obstacle){0};
}

struct ls_obstacle ls_macho_obstacle(struct ls_bytes file, const char *cpu)
{
    const struct ls_obstacle other = {"is built for another architecture", true};
    struct ls_obstacle obstacle = {0};
    bool has_own_slice = false;
    for (uint32_t slice = 0; slice < ls_image_slice_count(file); slice++) {
        struct ls_image image;
        if (ls_image_open_slice(&image, file, slice) || image.format != LS_IMAGE_MACHO)
            continue;
        /* The kernel may prefer this slice to an arm64 one, and it takes no arm64 library. */
        if (!strcmp(image.cpu, "arm64e") && !strcmp(cpu, "arm64"))
            return other;
        /* A Haswell program loads plain x86-64 libraries. */
        bool is_own = !strcmp(!strcmp(image.cpu, "x86_64h") ? "x86_64" : image.cpu, cpu);
        if (!has_own_slice)
            obstacle = is_own ? slice_obstacle(&image) : other;
        has_own_slice |= is_own;
    }
    return obstacle;
}

const char *ls_interpreter_of(struct ls_bytes file, struct ls_arena *arena)
{
    enum { LONGEST_LINE = 512 };
    if (file.size < 2 || memcmp(file.data, "#!", 2) != 0)
        return NULL;
    const char *line =
        ls_arena_text(arena, (const char *)file.data + 2, ls_min(file.size, LONGEST_LINE) - 2);
    line += strspn(line, " \t");
    return ls_arena_text(arena, line, strcspn(line, " \t\n"));
}

/* The other libraries of the list, or NULL if `library` is not among them. */
static const char *others_in(const char *list, const char *library, struct ls_arena *arena)
{
    const char *others = "";
    bool found = false;
    for (size_t length; *list; list += length + (list[length] == ':')) {
        const char *path = ls_arena_text(arena, list, length = strcspn(list, ":"));
        const char *slash = strrchr(path, '/');
        if (!strcmp(slash ? slash + 1 : path, library))
            found = true;
        else
            others = ls_arena_format(arena, "%s%s%s", others, *others ? ":" : "", path);
    }
    return found ? others : NULL;
}

char *const *ls_without_insertion(char *const *environment, const char *library,
                                  struct ls_arena *arena)
{
    static const char variable[] = "DYLD_INSERT_LIBRARIES=";
    LS_VECTOR(const char *) copy = {0};
    bool changed = false;
    for (; *environment; environment++) {
        const char *others = strncmp(*environment, variable, strlen(variable)) == 0
                                 ? others_in(*environment + strlen(variable), library, arena)
                                 : NULL;
        changed |= others != NULL;
        if (!others || *others)
            LS_PUSH(arena, &copy,
                    others ? ls_arena_format(arena, "%s%s", variable, others) : *environment);
    }
    return changed && LS_PUSH(arena, &copy, NULL) && !arena->failed ? (char *const *)copy.items
                                                                    : NULL;
}
