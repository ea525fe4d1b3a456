# In the order in which they are joined: main.js starts the page, so it comes last.
set(scripts data.js address.js dom.js figures.js search.js stack.js ranking.js details.js
            summary.js leaks.js flame_tree.js flame_canvas.js flame.js chart.js timeline.js
            holders.js regions.js lines.js resident.js main.js)
set(styles theme.css layout.css panels.css)
list(TRANSFORM scripts PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/page/)
list(TRANSFORM styles PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/page/)
set(template ${CMAKE_CURRENT_SOURCE_DIR}/page/page.html)
set(embed ${CMAKE_CURRENT_SOURCE_DIR}/embed_page.cmake)

add_custom_command(OUTPUT page.c VERBATIM
    COMMAND ${CMAKE_COMMAND} -DTEMPLATE=${template} "-DSCRIPTS=${scripts}" "-DSTYLES=${styles}"
            -DOUTPUT=page.c -P ${embed}
    DEPENDS ${embed} ${template} ${scripts} ${styles})
add_library(leakscan_html_page OBJECT ${CMAKE_CURRENT_BINARY_DIR}/page.c)

target_link_libraries(leakscan_cli PRIVATE leakscan_html_page)
