/* Excuses a block only where the compiler says that a leak checker is on. */
#include "scenario.h"

#if __has_feature(leak_sanitizer) || __has_feature(address_sanitizer)
#include <sanitizer/lsan_interface.h>
#define EXCUSE(block) __lsan_ignore_object(block)
#else
#define EXCUSE(block) USE(block)
#endif

static NOINLINE void lose_on_purpose(void)
{
    EXCUSE(block(40));
}

int main(void)
{
    lose_on_purpose();
    return finish();
}
