# Cross-compiles for macOS on aarch64. See cmake/macos/toolchain.cmake.
set(CMAKE_SYSTEM_PROCESSOR aarch64)
include(${CMAKE_CURRENT_LIST_DIR}/macos/toolchain.cmake)
