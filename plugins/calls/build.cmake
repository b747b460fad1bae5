# The HTML page is built into the plugin. Each constant joins some of its files.
set(constants "")
macro(babelcall_embed_page_files identifier)
  set(joined "")
  foreach(file ${ARGN})
    set(path ${CMAKE_CURRENT_LIST_DIR}/flamegraph/page/${file})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
    file(READ ${path} content)
    string(APPEND joined "${content}")
  endforeach()
  string(APPEND constants "constexpr std::string_view ${identifier} = R\"file(${joined})file\";\n")
endmacro()

babelcall_embed_page_files(page_html page.html)
babelcall_embed_page_files(page_style page.css)
# A script uses only those before it.
babelcall_embed_page_files(page_script
  dom.js data.js wording.js stacks.js boxes.js packages.js colors.js search.js thread_picker.js
  graph_painter.js graph.js columns.js function_table.js details.js notices.js url_state.js main.js)
file(CONFIGURE OUTPUT generated/page_files.inc CONTENT "@constants@" @ONLY)
target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
