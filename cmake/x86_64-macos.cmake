# Cross-compiles for macOS on x86_64. See cmake/macos/toolchain.cmake.
set(CMAKE_SYSTEM_PROCESSOR x86_64)
include(${CMAKE_CURRENT_LIST_DIR}/macos/toolchain.cmake)
