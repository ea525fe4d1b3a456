/* Only in the static archive. In a program that is linked with -static there is no next malloc to
 * forward to. Only there does the C library define this name too, so the linker refuses, and shows
 * the name of our function or of its section. */
static void leakscan_cannot_check_a_program_that_is_linked_with_static(void)
{
}

void __libc_setup_tls(void)
    __attribute__((visibility("protected"),
                   alias("leakscan_cannot_check_a_program_that_is_linked_with_static")));
