// The caller takes no notice of what it is given.
#include "scenario.h"

int main(void)
{
    block(90); // <- out of scope
    return finish();
}
