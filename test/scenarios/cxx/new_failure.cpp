// An impossible request must call the new-handler and then throw bad_alloc, or
// return null in the nothrow form.
// expect: direct=77/1 indirect=0/0
// needs: glibc-malloc
#include "scenario.h"
#include <new>

static int handler_calls;

static void give_up()
{
    handler_calls++;
    std::set_new_handler(nullptr);
}

int main()
{
    size_t impossible = opaque((size_t)1 << 60);
    bool thrown = false;
    std::set_new_handler(give_up);
    try {
        USE(operator new(impossible));
    } catch (const std::bad_alloc &) {
        thrown = true;
    }
    CHECK(thrown && handler_calls == 1);
    void *none = operator new(impossible, std::nothrow);
    USE(none);
    CHECK(none == nullptr);
    lose_marker();
    return finish();
}
