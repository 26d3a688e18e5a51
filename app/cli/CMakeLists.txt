chargeonce_sources(sources .)
add_executable(chargeonce-cli ${sources})
target_precompile_headers(chargeonce-cli PRIVATE ${CHARGEONCE_COMMON_HEADERS})
target_link_libraries(chargeonce-cli PRIVATE chargeonce_gateway chargeonce_models chargeonce_sandbox)
