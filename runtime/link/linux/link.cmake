# How the runtime is built and linked on Linux.
leakscan_find_header(LEAKSCAN_LIBUNWIND_INCLUDE libunwind-common.h libunwind-dev)
target_include_directories(leakscan_runtime SYSTEM PRIVATE ${LEAKSCAN_LIBUNWIND_INCLUDE})

set(first_glibc_x86_64 GLIBC_2.2.5)
set(first_glibc_aarch64 GLIBC_2.17)
set(LEAKSCAN_FIRST_GLIBC ${first_glibc_${LEAKSCAN_CPU}})
target_compile_definitions(leakscan_runtime PRIVATE LEAKSCAN_FIRST_GLIBC="${LEAKSCAN_FIRST_GLIBC}")
# It defines what the compiler takes for granted, and may itself call.
set_source_files_properties(link/linux/imports.c PROPERTIES COMPILE_OPTIONS "-fno-builtin;-fno-lto")

function(leakscan_link_runtime target hidden_names)
    set(map ${CMAKE_CURRENT_BINARY_DIR}/${target}.map)
    configure_file(link/linux/exports.map.in ${map} @ONLY)
    set_target_properties(${target} PROPERTIES LINK_DEPENDS ${map})
    # Bound at once, so that no hook ever enters the loader to resolve a symbol.
    target_link_options(${target} PRIVATE
        LINKER:-z,now LINKER:-z,relro LINKER:-z,nodelete LINKER:-z,defs LINKER:--gc-sections
        LINKER:--version-script=${map})
    # Before glibc 2.34 these are libraries of their own, which imports.c expects to be loaded.
    target_link_libraries(${target} PRIVATE -Wl,--no-as-needed pthread dl)
endfunction()

leakscan_link_runtime(leakscan "")
set_target_properties(leakscan PROPERTIES SUFFIX .so.1)
# Instrumentation brings imports of its own. LEAKSCAN_WERROR=OFF allows for any other kind.
if(LEAKSCAN_WERROR AND NOT LEAKSCAN_SANITIZE AND NOT LEAKSCAN_FUZZ)
    set_property(TARGET leakscan APPEND PROPERTY LINK_DEPENDS
        ${CMAKE_CURRENT_LIST_DIR}/allowed_imports.txt)
    add_custom_command(TARGET leakscan POST_BUILD VERBATIM
        COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} -DLIBRARY=$<TARGET_FILE:leakscan>
                -P ${CMAKE_CURRENT_LIST_DIR}/check_imports.cmake)
endif()

# Programs are linked against this twin of the library, which is never loaded. It has no operator
# new or delete, so the linker takes the same ones as it would without leakscan.
add_library(leakscan_link SHARED)
target_link_libraries(leakscan_link PRIVATE leakscan_runtime)
leakscan_link_runtime(leakscan_link "_Zn*; _Zd*;")
target_link_options(leakscan_link PRIVATE LINKER:-soname,libleakscan.so.1 LINKER:--strip-all)
set_target_properties(leakscan_link PROPERTIES PREFIX "" NO_SONAME ON)
add_dependencies(leakscan leakscan_link)

# -lleakscan finds a linker script, which adds an anchor to that.
set(lib ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
add_library(leakscan_anchor OBJECT link/linux/anchor.c)
target_compile_options(leakscan_anchor PRIVATE -g0 -fno-lto)
file(GENERATE OUTPUT ${lib}/libleakscan.so CONTENT "INPUT(leakscan_anchor.o leakscan_link.so)\n")

# The archive is one object, so that it is linked whole, and its own names are local to it. So are
# its operators, for the same reason as above; and so are the hooks with glibc's version, which
# it does without or reaches through glibc's symbol table.
add_library(leakscan_preinit OBJECT link/linux/preinit.c link/linux/dynamic_only.c)
target_compile_options(leakscan_preinit PRIVATE -g0 -fno-lto)
file(GENERATE OUTPUT ${lib}/libleakscan.a
     CONTENT "GROUP(leakscan_anchor.o libleakscan_static.a -lpthread -ldl)\n")
add_custom_command(OUTPUT ${lib}/libleakscan_static.a
    COMMAND ${CMAKE_LINKER} -r -T ${CMAKE_CURRENT_LIST_DIR}/archive.ld -o leakscan.o
            $<TARGET_OBJECTS:leakscan_runtime>
            $<TARGET_OBJECTS:leakscan_preinit> $<TARGET_FILE:leakscan_scanner>
    COMMAND ${CMAKE_OBJCOPY} --redefine-sym on_exit@${LEAKSCAN_FIRST_GLIBC}=ls_unused_on_exit
            --redefine-sym brk@${LEAKSCAN_FIRST_GLIBC}=ls_unused_brk leakscan.o
    COMMAND ${CMAKE_OBJCOPY} --localize-hidden --wildcard -L "ls_*" -L "_Zn*" -L "_Zd*" leakscan.o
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

# leakscan-wrap, for a program with an allocator linked in. Its calls must be jumps, to add no frame.
add_library(leakscan_wrap OBJECT link/linux/wrap.c)
target_include_directories(leakscan_wrap PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(leakscan_wrap PRIVATE -g0 -O2 -fno-lto -fno-builtin -fno-sanitize=all)
add_custom_command(OUTPUT ${lib}/leakscan_wrap.o
    COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_OBJECTS:leakscan_wrap> ${lib}/leakscan_wrap.o
    DEPENDS leakscan_wrap $<TARGET_OBJECTS:leakscan_wrap>
    VERBATIM)
add_custom_target(leakscan_wrap_file DEPENDS ${lib}/leakscan_wrap.o)
add_dependencies(leakscan leakscan_wrap_file)
# The library itself and not its twin: its operators keep the linker from taking the allocator's.
file(GENERATE OUTPUT ${lib}/libleakscan-wrap.so CONTENT "INPUT(leakscan_wrap.o libleakscan.so.1)\n")
file(STRINGS link/linux/wrap.c rows REGEX "^    ROW")
string(REGEX MATCHALL "[a-z_]+," wrapped "${rows}")
list(JOIN wrapped "--wrap=" wrapped)
set(LEAKSCAN_WRAP_FLAGS "-Wl,--wrap=${wrapped}-u,mallctl" PARENT_SCOPE)

set(LEAKSCAN_LINK_FILES
    ${lib}/libleakscan-wrap.so ${lib}/leakscan_wrap.o
    ${lib}/libleakscan.so ${lib}/libleakscan.a ${lib}/libleakscan_static.a ${lib}/leakscan_anchor.o
    ${lib}/leakscan_link.so PARENT_SCOPE)
