// An exception passes a raw pointer by, in a frame that has a destructor to run.
// event: out of scope in load_file
#include "scenario.h"

#include <stdexcept>
#include <string>

static NOINLINE void validate(const std::string &name)
{
    if (name.size() > 20)
        throw std::runtime_error("too long"); // <- out of scope
}

static NOINLINE void load_file()
{
    std::string name(30, 'x');
    char *buffer = new char[300];
    USE(buffer);
    validate(name);
    delete[] buffer;
}

int main()
{
    try {
        load_file();
    } catch (const std::exception &) {
    }
    return finish();
}
