/* A library with a function and variables of its own under names that glibc has too. */
#include <stdio.h>

double on_exit(const char *first, int second, int third, double fourth)
{
    printf("%s %d %d %g\n", first, second, third, fourth);
    return fourth * 2;
}

int environ = 5, brk = 6;

int work(void)
{
    return on_exit("saving", 2, 3, 4.5) != 9 || environ++ != 5 || brk++ != 6;
}
