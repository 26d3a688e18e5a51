find_package(Boost 1.81 REQUIRED)
find_package(OpenSSL REQUIRED)

# It links nothing of the product's, so that no mistake of the product's can be its own too.
chargeonce_sources(sources .)
add_executable(chargeonce-soak ${sources})
target_link_libraries(chargeonce-soak PRIVATE Qt6::Core Boost::headers OpenSSL::Crypto PostgreSQL::PostgreSQL)
add_dependencies(chargeonce-soak chargeonce-cli)

add_test(NAME soak/short COMMAND chargeonce-soak --events 1800 --kills 6 --restarts 1)
set_tests_properties(soak/short PROPERTIES TIMEOUT 600)
