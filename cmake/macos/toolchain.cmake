# Builds for macOS with the compiler and libraries that prepare.sh has put in LEAKSCAN_MACOS_TOOLS.
set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_VERSION 21) # macOS 12

if(NOT LEAKSCAN_MACOS_TOOLS)
    message(FATAL_ERROR "Run cmake/macos/prepare.sh FOLDER, and set LEAKSCAN_MACOS_TOOLS to FOLDER")
endif()
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES LEAKSCAN_MACOS_TOOLS)

set(CMAKE_FIND_ROOT_PATH ${LEAKSCAN_MACOS_TOOLS}/${CMAKE_SYSTEM_PROCESSOR})
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_PREFIX_PATH /)

set(CMAKE_C_COMPILER ${CMAKE_FIND_ROOT_PATH}/cc)
find_program(CMAKE_AR llvm-ar REQUIRED)
find_program(CMAKE_RANLIB llvm-ranlib REQUIRED)
# CMake insists on having one, but it is needed only for installing.
set(CMAKE_INSTALL_NAME_TOOL llvm-install-name-tool CACHE FILEPATH "")
