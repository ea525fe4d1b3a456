#include "command/outside/linux/core/core_file.h"

#include <gelf.h>
#include <string.h>

#include "command/base/must.h"
#include "command/outside/linux/program/processor.h"
#include "scanner/base/cursor.h"
#include "scanner/base/sort.h"

#define HIGHEST_ADDRESS (UINTPTR_MAX >> 1)

struct reader {
    struct ls_core *core;
    struct ls_arena *arena;
    struct ls_bytes file;
    Elf *elf;
    ls_mappings files;
};

/* A count, the page size, three words for each mapping, and then their names. */
static void read_files(struct reader *reader, struct ls_bytes note)
{
    struct ls_cursor in = ls_cursor_over(note.data, note.size);
    uint64_t count = ls_cursor_u64(&in);
    ls_cursor_u64(&in);
    if (count > ls_cursor_left(&in) / (3 * sizeof count))
        return;
    const char *name = (const char *)note.data + (2 + 3 * count) * sizeof count;
    for (const char *end = (const char *)note.data + note.size;
         count-- && memchr(name, '\0', (size_t)(end - name)); name += strlen(name) + 1) {
        struct ls_mapping mapping = {.readable = true,
                                     .name = ls_arena_format(reader->arena, "%s", name)};
        mapping.range.start = ls_cursor_u64(&in);
        mapping.range.end = ls_cursor_u64(&in);
        ls_cursor_u64(&in);
        /* A core does not say what was shared, but the names of shared memory do. */
        mapping.kind = ls_mapping_kind_of(name, true) == LS_MAPPING_SHARED_MEMORY &&
                               strncmp(name, "/memfd:", 7) != 0
                           ? LS_MAPPING_SHARED_MEMORY
                           : LS_MAPPING_FILE;
        if (mapping.range.start < mapping.range.end && mapping.range.end <= HIGHEST_ADDRESS)
            LS_MUST_PUSH(reader->arena, &reader->files, mapping);
    }
}

static void read_note(struct reader *reader, Elf64_Word type, struct ls_bytes note)
{
    struct ls_core *core = reader->core;
    struct elf_prstatus status;
    struct elf_prpsinfo process;
    if (type == NT_PRSTATUS && note.size >= sizeof status) {
        memcpy(&status, note.data, sizeof status);
        struct ls_stopped_thread thread = {.id = (uint32_t)status.pr_pid};
        ls_thread_from_status(&thread, &status);
        LS_MUST_PUSH(reader->arena, &core->threads, thread);
    } else if (type == NT_PRPSINFO && note.size >= sizeof process) {
        memcpy(&process, note.data, sizeof process);
        size_t length = strnlen(process.pr_psargs, sizeof process.pr_psargs);
        core->pid = process.pr_pid;
        core->command = ls_arena_text(reader->arena, process.pr_psargs,
                                      length - (length && process.pr_psargs[length - 1] == ' '));
    } else if (type == NT_FILE) {
        read_files(reader, note);
    } else {
        /* A note lasts no longer than libelf's handle, and is aligned to only four bytes. */
        note.data = ls_must(ls_arena_copy(reader->arena, note.data, note.size));
        if (type == NT_AUXV)
            core->auxiliary_vector = note;
        else if (core->threads.count)
            ls_thread_from_note(&core->threads.items[core->threads.count - 1], type, note);
    }
}

static void read_notes(struct reader *reader, const GElf_Phdr *segment)
{
    Elf_Data *notes = elf_getdata_rawchunk(reader->elf, (int64_t)segment->p_offset,
                                           segment->p_filesz, ELF_T_NHDR);
    GElf_Nhdr header;
    size_t name_at, body_at;
    for (size_t at = 0; notes && (at = gelf_getnote(notes, at, &header, &name_at, &body_at));) {
        const uint8_t *bytes = notes->d_buf;
        if (header.n_namesz == sizeof "GDB" && !memcmp(bytes + name_at, "GDB", sizeof "GDB"))
            reader->core->is_from_gdb = true;
        else
            read_note(reader, header.n_type, (struct ls_bytes){bytes + body_at, header.n_descsz});
    }
}

static ls_error read_memory(struct reader *reader, const GElf_Phdr *segment)
{
    struct ls_core *core = reader->core;
    struct ls_range range = {segment->p_vaddr, segment->p_vaddr + segment->p_memsz};
    if (range.start > HIGHEST_ADDRESS || !segment->p_memsz)
        return NULL;
    if (range.end < range.start || range.end > HIGHEST_ADDRESS ||
        segment->p_filesz > segment->p_memsz ||
        (range.start | range.end | segment->p_filesz) % sizeof range.start ||
        (core->mappings.count &&
         core->mappings.items[core->mappings.count - 1].range.end > range.start))
        return "its segments are damaged";
    LS_MUST_PUSH(reader->arena, &core->mappings,
                 (struct ls_mapping){.range = range,
                                     .kind = LS_MAPPING_ANONYMOUS,
                                     .readable = segment->p_flags & (PF_R | PF_W),
                                     .writable = segment->p_flags & PF_W,
                                     .executable = segment->p_flags & PF_X,
                                     .name = ""});
    ls_space_add(&core->memory, reader->arena,
                 (struct ls_range){range.start, range.start + segment->p_filesz},
                 reader->file.data + segment->p_offset);
    return NULL;
}

struct absent {
    struct reader *reader;
    struct ls_mapping file;
};

static void add_absent(void *context, struct ls_range range)
{
    struct absent *absent = context;
    absent->file.range = range;
    absent->file.writable = absent->file.kind == LS_MAPPING_SHARED_MEMORY;
    LS_MUST_PUSH(absent->reader->arena, &absent->reader->core->mappings, absent->file);
}

static void name_mappings(struct reader *reader)
{
    ls_mappings *mappings = &reader->core->mappings;
    ls_ranges present = {0};
    LS_SORT(&reader->files, ls_compare_first_word, NULL);
    LS_FOR_EACH (mapping, mappings) {
        size_t before = LS_COUNT_UP_TO(&reader->files, mapping->range.start);
        const struct ls_mapping *file = before ? &reader->files.items[before - 1] : NULL;
        if (file && mapping->range.start < file->range.end) {
            mapping->name = file->name;
            mapping->kind = file->kind;
        }
        ls_ranges_add(&present, reader->arena, mapping->range);
    }
    uintptr_t reached = 0;
    LS_FOR_EACH (file, &reader->files) {
        if (file->range.start < reached)
            continue;
        ls_ranges_outside(&present, file->range, add_absent, &(struct absent){reader, *file});
        reached = file->range.end;
    }
    LS_SORT(mappings, ls_compare_first_word, NULL);
}

static ls_error cut_short(const struct reader *reader, uint64_t wanted)
{
    return ls_arena_format(
        reader->arena, "it is cut short: it has %zu bytes, and needs at least %lu; see ulimit -c",
        reader->file.size, (unsigned long)wanted);
}

static ls_error read_segments(struct reader *reader)
{
    GElf_Ehdr header;
    GElf_Phdr segment;
    size_t count;
    if (!gelf_getehdr(reader->elf, &header) || header.e_type != ET_CORE)
        return "it is neither a process id nor an ELF core file; unpack one that is compressed";
    if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_ident[EI_DATA] != ELFDATA2LSB ||
        header.e_machine != ls_own_machine)
        return "it is the core of another kind of processor, or of a 32-bit program";
    if (header.e_phoff % sizeof header.e_phoff)
        return "its segments are damaged";
    uint64_t size = header.e_phoff + header.e_phnum * sizeof segment;
    if (size > reader->file.size || elf_getphdrnum(reader->elf, &count) != 0)
        return cut_short(reader, size);
    for (size_t i = 0; i < count; i++) {
        if (!gelf_getphdr(reader->elf, (int)i, &segment) || segment.p_offset > INT64_MAX ||
            segment.p_filesz > INT64_MAX)
            return "its segments are damaged";
        size = ls_max(size, segment.p_filesz ? segment.p_offset + segment.p_filesz : 0);
    }
    ls_error error = size > reader->file.size ? cut_short(reader, size) : NULL;
    for (size_t i = 0; !error && i < count && gelf_getphdr(reader->elf, (int)i, &segment); i++) {
        if (segment.p_type == PT_NOTE)
            read_notes(reader, &segment);
        else if (segment.p_type == PT_LOAD)
            error = read_memory(reader, &segment);
    }
    return error;
}

ls_error ls_core_read(struct ls_core *core, struct ls_bytes file, struct ls_arena *arena)
{
    *core = (struct ls_core){.command = ""};
    elf_version(EV_CURRENT);
    struct reader reader = {core, arena, file, elf_memory((char *)file.data, file.size), {0}};
    ls_error error = read_segments(&reader);
    elf_end(reader.elf);
    if (error)
        return error;
    name_mappings(&reader);
    return core->threads.count && core->auxiliary_vector.size
               ? NULL
               : "it lacks the notes that describe its threads and its program";
}
