add_subdirectory(http)
add_subdirectory(sandbox)
add_subdirectory(console)
add_subdirectory(cli)
