// No destructor runs for an object whose constructor throws.
// event: holder freed in open_image
#include "scenario.h"

struct Image {
    char *volatile pixels;
    NOINLINE Image() : pixels(new char[1000])
    {
        throw 1;
    }
    ~Image()
    {
        delete[] pixels;
    }
};

static NOINLINE Image *open_image()
{
    try {
        return new Image;
    } catch (int) {
        return nullptr;
    }
}

int main()
{
    delete open_image();
    return finish();
}
