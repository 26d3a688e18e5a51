find_package(PostgreSQL REQUIRED)
find_package(rapidcheck REQUIRED)

chargeonce_sources(support support)
add_library(chargeonce_test_support STATIC ${support})
target_link_libraries(chargeonce_test_support PUBLIC chargeonce_models chargeonce_sandbox Qt6::Network Qt6::Test rapidcheck)
target_link_libraries(chargeonce_test_support PRIVATE PostgreSQL::PostgreSQL)
target_compile_definitions(chargeonce_test_support PUBLIC CHARGEONCE_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                           CHARGEONCE_BIN_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")

# One program per folder links quickly; ctest still runs each NAME_test.cpp in a process of its own.
function(chargeonce_suites folder)
  chargeonce_sources(sources ${folder})
  add_executable(${folder}_tests ${sources})
  set_target_properties(${folder}_tests PROPERTIES AUTOMOC ON)
  target_link_libraries(${folder}_tests PRIVATE chargeonce_test_support ${ARGN})
  target_precompile_headers(${folder}_tests PRIVATE ${CHARGEONCE_COMMON_HEADERS} <QTest>)
  list(FILTER sources INCLUDE REGEX "_test\\.cpp$")
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM suite)
    add_test(NAME ${folder}/${suite} COMMAND ${folder}_tests ${suite})
    set_tests_properties(${folder}/${suite} PROPERTIES TIMEOUT 600 ENVIRONMENT QT_QPA_PLATFORM=offscreen)
  endforeach()
endfunction()

chargeonce_suites(models)
chargeonce_suites(ui chargeonce_console)
chargeonce_suites(cli)
add_dependencies(cli_tests chargeonce-cli)
