# What every target of the project is built with.
option(LEAKSCAN_BUILD_COMMAND "Build the command, which also gives reports their lines" ON)
option(LEAKSCAN_BUILD_TESTS "Build the unit tests" OFF)
option(LEAKSCAN_SANITIZE "Build under ASan and UBSan; of use for the command and unit tests" OFF)
option(LEAKSCAN_FUZZ "Build the fuzz targets, and all else under sanitizers; needs clang" OFF)
option(LEAKSCAN_INSTALL "Add the rules for installing and packaging" ${PROJECT_IS_TOP_LEVEL})
option(LEAKSCAN_WERROR "Treat warnings as errors" ${PROJECT_IS_TOP_LEVEL})

if(NOT LEAKSCAN_BUILD_COMMAND AND (LEAKSCAN_INSTALL OR LEAKSCAN_BUILD_TESTS OR LEAKSCAN_FUZZ))
    message(FATAL_ERROR "An installation and the tests need the command: with "
                        "LEAKSCAN_BUILD_COMMAND=OFF, turn off LEAKSCAN_INSTALL and the tests too.")
endif()

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
# A project that embeds leakscan wants its own code debuggable, not a slow checker.
if(NOT PROJECT_IS_TOP_LEVEL)
    add_compile_options(-O2)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ${PROJECT_IS_TOP_LEVEL})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# The names that choose platform code: see sources.cmake.
string(TOLOWER ${CMAKE_SYSTEM_NAME} LEAKSCAN_OS)
string(REPLACE linux glibc LEAKSCAN_LIBC ${LEAKSCAN_OS})
string(REPLACE arm64 aarch64 LEAKSCAN_CPU ${CMAKE_SYSTEM_PROCESSOR})

leakscan_find_header(LEAKSCAN_XXHASH_INCLUDE xxhash.h libxxhash-dev)

include_directories(${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include
                    ${PROJECT_SOURCE_DIR}/scanner/cpu/${LEAKSCAN_CPU})
include_directories(SYSTEM ${LEAKSCAN_XXHASH_INCLUDE})
add_compile_definitions(_GNU_SOURCE LEAKSCAN_VERSION="${PROJECT_VERSION}")
# A project that embeds leakscan is not debugging it.
if(LEAKSCAN_FUZZ OR LEAKSCAN_SANITIZE OR (PROJECT_IS_TOP_LEVEL AND CMAKE_BUILD_TYPE STREQUAL Debug))
    add_compile_definitions(LS_ASSERTIONS=1)
endif()
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wformat=2 -Wvla
                    -fasynchronous-unwind-tables -ffunction-sections -fdata-sections
                    $<$<BOOL:${LEAKSCAN_WERROR}>:-Werror>)

if(LEAKSCAN_FUZZ)
    if(NOT CMAKE_C_COMPILER_ID MATCHES Clang)
        message(FATAL_ERROR "LEAKSCAN_FUZZ needs libFuzzer: set CMAKE_C_COMPILER to clang")
    endif()
    add_compile_options(-fsanitize=fuzzer-no-link)
endif()
if(LEAKSCAN_FUZZ OR LEAKSCAN_SANITIZE)
    add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all)
    add_link_options(-fsanitize=address,undefined)
endif()

if(LEAKSCAN_CPU STREQUAL x86_64)
    # The block table counts bits on every call. Every x86-64 processor since 2008 can.
    add_compile_options(-mpopcnt)
endif()

if(LEAKSCAN_OS STREQUAL darwin)
    # libSystem's variants that are no cancellation points, and frame records in every function.
    add_compile_definitions(__DARWIN_NON_CANCELABLE=1)
    add_compile_options(-fno-omit-frame-pointer)
endif()
