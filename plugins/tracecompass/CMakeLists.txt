install(FILES babelcall.xml DESTINATION ${CMAKE_INSTALL_DATADIR}/babelcall COMPONENT plugins)

# sink.calls.tracecompass writes a copy beside each trace, so it gets the text as a string literal.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS babelcall.xml)
file(READ babelcall.xml analysis)
file(CONFIGURE OUTPUT babelcall.xml.inc CONTENT "R\"xml(@analysis@)xml\"\n" @ONLY)
target_include_directories(babeltrace-plugin-calls PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
