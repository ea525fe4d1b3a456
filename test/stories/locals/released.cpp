// release() was taken for reset().
// event: overwritten|out of scope in close_file
#include "scenario.h"

#include <memory>

struct File {
    char buffer[100];
};

static NOINLINE void close_file(std::unique_ptr<File> file)
{
    USE(file.release());
}

int main()
{
    auto file = std::make_unique<File>();
    close_file(std::move(file));
    return finish();
}
