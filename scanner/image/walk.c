/* Turns a reader's segments and sections into one list that covers every writable byte once, and
 * decides what to scan. Whatever is not known to be free of heap pointers is scanned. */
#include "scanner/image/reader.h"

static void begin_section(const struct ls_segment *segment, struct ls_section *section)
{
    *section =
        (struct ls_section){.writable = segment->writable, .executable = segment->executable};
    memcpy(section->segment, segment->name, sizeof section->segment);
}

static void decide(struct ls_section *section, enum ls_contents contents, bool minimal)
{
    if (contents == LS_CONTENTS_NO_POINTERS)
        return;
    if (!section->writable) {
        section->reason = section->executable ? "in a code segment" : "read-only";
    } else if (section->read_only_after_load && contents != LS_CONTENTS_RUNTIME_DATA) {
        section->reason = "read-only once loaded";
    } else if (minimal && contents != LS_CONTENTS_PLAIN_DATA) {
        section->reason = "not in the minimal set; may hold pointers";
    } else {
        section->scan = true;
        if (!section->reason)
            section->reason = section->zero_fill ? "writable, zero-filled data" : "writable data";
    }
}

/* Makes `section` the bytes from those already covered up to `end`, or up to where the
 * protection changes. Returns whether it reached `end`. */
static bool take_piece(struct ls_section_walk *walk, uint64_t end, struct ls_section *section)
{
    const struct ls_segment *segment = &walk->position.segment;
    uint64_t start = walk->position.covered, stop = end;
    if (segment->writable && start < segment->protected_end) {
        section->read_only_after_load = start >= segment->protected_start;
        stop = ls_min(end, section->read_only_after_load ? segment->protected_end
                                                         : segment->protected_start);
    }
    section->address = start;
    section->size = stop - start;
    walk->position.covered = stop;
    return stop == end;
}

static enum ls_contents take_gap(struct ls_section_walk *walk, uint64_t end,
                                 struct ls_section *section)
{
    const struct ls_segment *segment = &walk->position.segment;
    bool whole = !walk->position.met_section;
    begin_section(segment, section);
    ls_copy_name(section->name, sizeof section->name, whole ? "(segment)" : "(gap)");
    section->reason = whole ? "writable segment without sections" : "writable, in no section";
    take_piece(walk, end, section);
    /* With no names to go by, even the minimal walk needs all of it. */
    return whole ? LS_CONTENTS_PLAIN_DATA : LS_CONTENTS_UNKNOWN;
}

static bool next_in_segment(struct ls_section_walk *walk, struct ls_section *section,
                            enum ls_contents *contents)
{
    const struct ls_image_reader *reader = ls_image_reader(walk->image);
    __auto_type at = &walk->position;
    begin_section(&at->segment, section);
    for (; at->next_section < at->segment.sections.count; at->next_section++) {
        if (!reader->read_section(walk->image, &at->segment, at->next_section, section, contents))
            continue;
        at->met_section = true;
        if (at->segment.holds_the_rest || section->takes_no_space || !section->size) {
            at->next_section++;
        } else if (at->segment.writable && at->covered < section->address) {
            *contents = take_gap(walk, section->address, section);
        } else if (*contents == LS_CONTENTS_NO_POINTERS) {
            /* Its protection decides nothing, so it stays in one piece. */
            at->covered = section->address + section->size;
            section->read_only_after_load = at->segment.writable &&
                                            section->address >= at->segment.protected_start &&
                                            at->covered <= at->segment.protected_end;
            at->next_section++;
        } else {
            at->covered = ls_max(at->covered, section->address);
            at->next_section += take_piece(walk, section->address + section->size, section);
        }
        return true;
    }
    if (at->covered >= at->segment.end || (at->met_section && !at->segment.writable))
        return false;
    *contents = take_gap(walk, at->segment.end, section);
    return true;
}

static bool enter_next_segment(struct ls_section_walk *walk)
{
    __auto_type at = &walk->position;
    at->in_segment =
        ls_image_reader(walk->image)->next_segment(walk->image, &at->next_segment, &at->segment);
    at->next_section = 0;
    at->covered = at->segment.start;
    at->met_section = false;
    return at->in_segment;
}

bool ls_section_next(struct ls_section_walk *walk, struct ls_section *section)
{
    enum ls_contents contents = LS_CONTENTS_UNKNOWN;
    while (!walk->position.in_segment || !next_in_segment(walk, section, &contents)) {
        if (!enter_next_segment(walk))
            return false;
    }
    decide(section, contents, walk->minimal);
    if (!walk->position.segment.holds_the_rest)
        section->address += walk->image->slide;
    return true;
}

struct ls_range ls_image_part(const struct ls_image *image, struct ls_range range)
{
    struct ls_range part = {0};
    struct ls_segment segment;
    for (uint64_t at = 0; ls_image_reader(image)->next_segment(image, &at, &segment);) {
        uintptr_t start = ls_max(segment.start + image->slide, range.start);
        uintptr_t end = ls_min(segment.end + image->slide, range.end);
        if (!segment.holds_the_rest && start < end)
            ls_widen_span(&part, start, end - start);
    }
    return part;
}
