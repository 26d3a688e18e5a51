find_package(Boost 1.81 REQUIRED)

chargeonce_sources(sources .)
add_library(chargeonce_http STATIC ${sources})
target_link_libraries(chargeonce_http PUBLIC chargeonce_models PRIVATE Boost::headers)
