#include "command/symbols/linux/unpack.h"

#include <gelf.h>
#include <lzma.h>
#include <zstd.h>

enum {
    COMPRESSED_BY_ZSTD = 2, /* ELFCOMPRESS_ZSTD, which older headers lack. */
    LARGEST_XZ_CONTENTS = 1 << 30,
    LIKELY_XZ_RATIO = 16,
};

void ls_replace_section(Elf_Scn *section, void *bytes, size_t size)
{
    /* Which of the two libdw reads depends on its version. */
    Elf_Data *views[] = {elf_getdata(section, NULL), elf_rawdata(section, NULL)};
    for (size_t i = 0; i < LS_COUNT_OF(views); i++) {
        if (views[i]) {
            views[i]->d_buf = bytes;
            views[i]->d_size = size;
            views[i]->d_type = ELF_T_BYTE;
        }
    }
}

bool ls_is_zstd_section(Elf_Scn *section)
{
    GElf_Chdr compression;
    return gelf_getchdr(section, &compression) && compression.ch_type == COMPRESSED_BY_ZSTD;
}

void ls_unpack_zstd_section(Elf *elf, Elf_Scn *section, struct ls_arena *arena)
{
    GElf_Chdr compression;
    GElf_Shdr header;
    if (!gelf_getchdr(section, &compression) || !gelf_getshdr(section, &header))
        return;
    const Elf_Data *packed = elf_getdata(section, NULL);
    size_t skipped = gelf_fsize(elf, ELF_T_CHDR, 1, EV_CURRENT), size = compression.ch_size;
    uint8_t *plain = LS_NEW(arena, uint8_t, size);
    if (!plain || ZSTD_decompress(plain, size, (const uint8_t *)packed->d_buf + skipped,
                                  packed->d_size - skipped) != size)
        return;
    ls_replace_section(section, plain, size);
    header.sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
    header.sh_size = size;
    gelf_update_shdr(section, &header);
}

struct ls_bytes ls_unpack_xz(struct ls_bytes packed, struct ls_arena *arena)
{
    lzma_ret result = LZMA_BUF_ERROR;
    for (size_t room = (packed.size + 1) * LIKELY_XZ_RATIO;
         result == LZMA_BUF_ERROR && room <= LARGEST_XZ_CONTENTS; room *= 4) {
        uint8_t *plain = LS_NEW(arena, uint8_t, room);
        if (!plain)
            break;
        uint64_t memory = LARGEST_XZ_CONTENTS;
        size_t taken = 0, size = 0;
        result = lzma_stream_buffer_decode(&memory, 0, NULL, packed.data, &taken, packed.size,
                                           plain, &size, room);
        if (result == LZMA_OK)
            return (struct ls_bytes){plain, size};
    }
    return (struct ls_bytes){0};
}
