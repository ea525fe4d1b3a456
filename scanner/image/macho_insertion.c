#include "scanner/image/insertion.h"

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
    struct ls_obstacle obstacle = {0};
    for (uint32_t slice = 0; slice < ls_image_slice_count(file); slice++) {
        struct ls_image image;
        if (ls_image_open_slice(&image, file, slice) || image.format != LS_IMAGE_MACHO)
            continue;
        /* A Haswell program loads plain x86-64 libraries; an arm64e one takes no arm64. */
        if (!strcmp(!strcmp(image.cpu, "x86_64h") ? "x86_64" : image.cpu, cpu))
            return slice_obstacle(&image);
        obstacle = (struct ls_obstacle){"is built for another architecture", true};
    }
    return obstacle;
}
