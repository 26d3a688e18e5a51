find_package(Boost 1.81 REQUIRED)
find_package(OpenSSL REQUIRED)

chargeonce_sources(sources .)
add_library(chargeonce_gateway STATIC ${sources})
target_precompile_headers(chargeonce_gateway PRIVATE ${CHARGEONCE_COMMON_HEADERS})
target_link_libraries(chargeonce_gateway PUBLIC chargeonce_http chargeonce_models PRIVATE Boost::headers OpenSSL::SSL)
