chargeonce_sources(sources .)
add_library(chargeonce_sandbox STATIC ${sources})
target_precompile_headers(chargeonce_sandbox PRIVATE ${CHARGEONCE_COMMON_HEADERS})
target_link_libraries(chargeonce_sandbox PUBLIC chargeonce_gateway chargeonce_http chargeonce_models)
