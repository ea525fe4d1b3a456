# The checks of a small portable project.
AC_INIT([words], [1])
AM_INIT_AUTOMAKE([foreign])
AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AC_C_BIGENDIAN
AC_SYS_LARGEFILE
AC_CHECK_HEADERS([fcntl.h limits.h locale.h poll.h pthread.h sys/mman.h sys/socket.h windows.h])
AC_CHECK_FUNCS([getline memmem mmap reallocarray strlcpy strndup strtoll timegm])
AC_CHECK_SIZEOF([long])
AC_SEARCH_LIBS([floor], [m])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
