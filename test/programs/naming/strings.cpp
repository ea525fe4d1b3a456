// Loses a string. The flags decide if its members are inlined, made here or in the library.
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
