// Loses 40 bytes, and uses nothing of the C++ library but new[].
#include <unistd.h>

extern "C" int work()
{
    for (int i = 0; i < 2; i++) {
        static int *volatile last;
        last = new int[10];
    }
    return getpid() <= 0;
}
