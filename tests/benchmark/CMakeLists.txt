add_subdirectory(provider)
