/* Data of every kind, to be built as ELF and as Mach-O. It needs no header, and so no SDK. */
#ifndef USER_SECTION
#define USER_SECTION "mine"
#endif

extern int imported(void);

void *in_data = &in_data;
static void *in_bss;
void *in_common;
void *in_user_section __attribute__((section(USER_SECTION), used)) = &in_data;
void *const constants[] = {&in_data, &in_bss, &in_common};
char large[200000];
_Thread_local long tls_initialised = 7;
_Thread_local long tls_zeroed[5];

__attribute__((constructor)) static void start(void)
{
    in_bss = &tls_zeroed[imported()];
}

long exported(void)
{
    return tls_initialised + imported() + (in_bss != in_data);
}
