// Loses a string. Its members are inlined, instantiated here or called in the library, by the flags.
#include <string>

static void *volatile sink;

__attribute__((noinline)) static void lose_text(int length)
{
    auto *text = new std::string;
    *text += std::string(length, 'x');
    sink = text;
    sink = nullptr;
}

int main(int argc, char ** /* argv */)
{
    lose_text(300 * argc);
}
