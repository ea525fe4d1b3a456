add_subdirectory(base)
add_subdirectory(image)
add_subdirectory(os)
