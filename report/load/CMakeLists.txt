find_path(LEAKSCAN_YAJL_INCLUDE yajl/yajl_parse.h REQUIRED)
find_library(LEAKSCAN_YAJL_LIBRARY NAMES yajl yajl_s REQUIRED)

target_sources(leakscan_cli PRIVATE builder.c json_reader.c load.c validate.c values.c)
target_include_directories(leakscan_cli SYSTEM PRIVATE ${LEAKSCAN_YAJL_INCLUDE})
target_link_libraries(leakscan_cli PRIVATE ${LEAKSCAN_YAJL_LIBRARY})
