// Loses 40 bytes from the C++ library's new[], and sees a failed new throw.
#include <new>

extern "C" int work()
{
    for (int i = 0; i < 2; i++) {
        static int *volatile last;
        last = new int[10];
    }
    try {
        volatile unsigned long size = 1UL << 60;
        void *volatile block = operator new(size);
        operator delete(block);
        return 1;
    } catch (std::bad_alloc &) {
        return 0;
    }
}
