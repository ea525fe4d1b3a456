/* A report as a snapshot, and as a message between runtime and command. */
#include "scanner/protocol/wire.h"
#include "scanner/text/json_writer.h"
#include "scanner/writers/snapshot.h"
#include "test/unit/spelled_stacks.h"

static struct ls_report example(void)
{
    struct ls_report report = empty_report("9c2f");
    report.modules.count = 1;
    add_leak(&report, "malloc|a()=_Z1av#7+b#9|...", 48, 1);
    report.frames.items[0].module = LS_NONE;
    report.frames.items[0].offset = UINT64_MAX;
    report.frames.items[1].offset = 0x10;
    LS_PUSH(&arena, &report.problems, "none");
    LS_PUSH(&arena, &report.roots,
            (struct ls_root){LS_ROOT_GLOBAL, "cache", 0, LS_NONE, LS_NONE, .thread_name = ""});
    return report;
}

static const char *snapshot_of(const struct ls_report *report)
{
    ls_write_snapshot(begin_capture(), report);
    return captured_text();
}

/* Files that were written once must stay readable, so this text can only be added to. */
static void writes_version_1(void)
{
    struct ls_report report = example();
    CHECK_TEXT(
        snapshot_of(&report),
        "{\n  \"format\": \"leakscan-snapshot\",\n  \"version\": 1,\n  \"complete\": false,\n"
        "  \"program\": \"/bin/app\",\n  \"pid\": 42,\n  \"problems\": [\n    \"none\"\n  ],\n"
        "  \"modules\": [\n"
        "    {\"path\":\"/bin/app\",\"build_id\":\"9c2f\",\"slide\":\"0x1000\"}\n  ],\n"
        "  \"frames\": [\n"
        "    {\"offset\":\"0xffffffffffffffff\",\"hook\":true,"
        "\"symbols\":[{\"function\":\"malloc\"}]},\n"
        "    {\"module\":0,\"offset\":\"0x10\",\"symbols\":[{\"function\":\"a()\","
        "\"linkage\":\"_Z1av\",\"file\":\"/src/app.c\",\"line\":7},"
        "{\"function\":\"b\",\"file\":\"/src/app.c\",\"line\":9}]}\n  ],\n"
        "  \"stacks\": [\n    {\"frames\":[0,1],\"cut\":true,\"direct\":[48,1]}\n  ],\n"
        "  \"objects\": [],\n  \"suppressions\": [],\n"
        "  \"roots\": [\n    {\"kind\":\"global\",\"name\":\"cache\",\"module\":0}\n  ],\n"
        "  \"holders\": [],\n  \"areas\": [],\n  \"size_classes\": [],\n"
        "  \"timeline\": []\n}\n");
}

static const char *as_json(const char *text, bool reversible)
{
    ls_json_text(&(struct ls_json){.out = begin_capture(), .reversible = reversible}, NULL, text);
    return captured_text();
}

static void makes_any_bytes_a_string(void)
{
    CHECK_TEXT(as_json("\"\\\n</\xc3\xa9\xe9", false),
               "\"\\\"\\\\\\u000a\\u003c/\xc3\xa9\\ufffd\"");
    CHECK_TEXT(as_json("\xc0\x80", true), "\"\\ufffdc0\\ufffd80\"");
    CHECK_TEXT(as_json("\xed\xa0\x80", true), "\"\\ufffded\\ufffda0\\ufffd80\"");
    CHECK_TEXT(as_json("\xef\xbf\xbd", true), "\"\\ufffdef\\ufffdbf\\ufffdbd\"");
}

static struct ls_bytes captured_bytes(void)
{
    CHECK(!ls_output_flush(&capture));
    return (struct ls_bytes){captured.bytes.items, captured.bytes.count};
}

static struct ls_bytes message_of(const struct ls_report *report)
{
    ls_write_text(begin_capture(), LS_WIRE_BUSY LS_WIRE_BUSY);
    ls_wire_write_report(&capture, report);
    return captured_bytes();
}

static void a_message_arrives_whole_or_is_refused(void)
{
    struct ls_report sent = example();
    struct ls_report received;
    struct ls_bytes message = message_of(&sent);
    CHECK(!ls_wire_read(message, &arena, &received));
    CHECK_TEXT(snapshot_of(&received), snapshot_of(&sent));
    while (message.size--)
        CHECK(ls_wire_read(message, &arena, &received));

    sent.stacks.items[0].frames[1] = 2;
    CHECK(ls_wire_read(message_of(&sent), &arena, &received));
    ls_wire_write_error(begin_capture(), "no such file");
    CHECK_TEXT(ls_wire_read(captured_bytes(), &arena, &received), "no such file");
}

int main(void)
{
    writes_version_1();
    makes_any_bytes_a_string();
    a_message_arrives_whole_or_is_refused();
    return 0;
}
