# How the runtime is built and linked on Linux.
leakscan_find_header(LEAKSCAN_LIBUNWIND_INCLUDE libunwind-common.h libunwind-dev)
target_include_directories(leakscan_runtime SYSTEM PRIVATE ${LEAKSCAN_LIBUNWIND_INCLUDE})

# Bound at once, so that no hook ever enters the loader to resolve a symbol.
target_link_options(leakscan PRIVATE
    LINKER:-z,now LINKER:-z,relro LINKER:-z,nodelete LINKER:-z,defs LINKER:--gc-sections)

# -lleakscan finds a linker script, which adds an anchor to the library.
set(lib ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
set_target_properties(leakscan PROPERTIES SUFFIX .so.1)
add_library(leakscan_anchor OBJECT link/linux/anchor.c)
target_compile_options(leakscan_anchor PRIVATE -g0 -fno-lto)
file(GENERATE OUTPUT ${lib}/libleakscan.so CONTENT "INPUT(leakscan_anchor.o libleakscan.so.1)\n")

# The archive is one object, so that it is linked whole, and its own names are local to it.
add_library(leakscan_preinit OBJECT link/linux/preinit.c)
file(GENERATE OUTPUT ${lib}/libleakscan.a CONTENT "GROUP(leakscan_anchor.o libleakscan_static.a)\n")
add_custom_command(OUTPUT ${lib}/libleakscan_static.a
    COMMAND ${CMAKE_LINKER} -r -T ${CMAKE_CURRENT_LIST_DIR}/archive.ld -o leakscan.o
            $<TARGET_OBJECTS:leakscan_runtime>
            $<TARGET_OBJECTS:leakscan_preinit> $<TARGET_FILE:leakscan_scanner>
    COMMAND ${CMAKE_OBJCOPY} --localize-hidden leakscan.o
    COMMAND ${CMAKE_COMMAND} -E rm -f ${lib}/libleakscan_static.a
    COMMAND ${CMAKE_AR} rcs ${lib}/libleakscan_static.a leakscan.o
    DEPENDS $<TARGET_OBJECTS:leakscan_runtime> $<TARGET_OBJECTS:leakscan_preinit> leakscan_scanner
            leakscan_runtime leakscan_preinit ${CMAKE_CURRENT_LIST_DIR}/archive.ld
    COMMAND_EXPAND_LISTS VERBATIM)
add_custom_command(OUTPUT ${lib}/leakscan_anchor.o
    COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_OBJECTS:leakscan_anchor> ${lib}/leakscan_anchor.o
    DEPENDS leakscan_anchor $<TARGET_OBJECTS:leakscan_anchor>
    VERBATIM)
add_custom_target(leakscan_anchor_file DEPENDS ${lib}/leakscan_anchor.o)
add_dependencies(leakscan leakscan_anchor_file)
# A project that embeds leakscan links the shared library.
if(PROJECT_IS_TOP_LEVEL OR LEAKSCAN_INSTALL)
    add_custom_target(leakscan_static DEPENDS ${lib}/libleakscan_static.a)
    add_dependencies(leakscan leakscan_static)
endif()

set(LEAKSCAN_LINK_FILES
    ${lib}/libleakscan.so ${lib}/libleakscan.a ${lib}/libleakscan_static.a ${lib}/leakscan_anchor.o
    PARENT_SCOPE)
