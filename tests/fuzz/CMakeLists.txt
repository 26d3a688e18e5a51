file(GLOB fuzzers CONFIGURE_DEPENDS *_fuzzer.cpp)

if(NOT CHARGEONCE_FUZZ)
  # Other builds only compile them, which keeps them in step with the parsers and lets them be linted.
  add_library(chargeonce_fuzzers OBJECT main.cpp ${fuzzers})
  target_link_libraries(chargeonce_fuzzers PRIVATE chargeonce_models)
  return()
endif()

find_package(OpenSSL REQUIRED)
find_package(simdjson REQUIRED)
find_package(tl-expected REQUIRED)
pkg_check_modules(Minizip REQUIRED IMPORTED_TARGET minizip)

set(parsers core/cancellation core/crypto core/moment core/money core/settled_clock core/text delivery/signing findings/matcher
    keys/request_identity lookup/search_text net/http_message paystack/charge paystack/reply_parser paystack/webhook_event
    paystack/webhook_signature files/csv_reader files/dashboard_export files/export_cells files/export_layout
    files/written_values files/xlsx_reader)
list(TRANSFORM parsers REPLACE ".+" "${PROJECT_SOURCE_DIR}/models/\\0.cpp")
add_library(chargeonce_parsers STATIC main.cpp ${parsers})
target_link_libraries(chargeonce_parsers PUBLIC Qt6::Core tl::expected OpenSSL::Crypto simdjson::simdjson
                      ${Csv} PkgConfig::Minizip)
# GCC is the judge of warnings.
target_compile_options(chargeonce_parsers PUBLIC -w)

add_custom_target(fuzzers)
foreach(source IN LISTS fuzzers)
  cmake_path(GET source STEM fuzzer)
  add_executable(${fuzzer} ${source})
  target_link_libraries(${fuzzer} PRIVATE chargeonce_parsers -fsanitize=fuzzer)
  add_dependencies(fuzzers ${fuzzer})
endforeach()
