find_package(Boost 1.81 REQUIRED)
find_package(CURL REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(PostgreSQL REQUIRED)
find_package(Qt6Keychain REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(simdjson REQUIRED)
find_package(tl-expected REQUIRED)
find_package(tomlplusplus REQUIRED)
find_library(Csv csv REQUIRED)
find_library(Haru hpdf REQUIRED)
find_library(Hiredis hiredis REQUIRED)
find_library(XlsxWriter xlsxwriter REQUIRED)
find_path(PdfFonts DejaVuSans-Bold.ttf PATHS /usr/share/fonts PATH_SUFFIXES truetype/dejavu dejavu TTF REQUIRED)
pkg_check_modules(Minizip REQUIRED IMPORTED_TARGET minizip)
pkg_check_modules(MariaDB REQUIRED IMPORTED_TARGET libmariadb)

chargeonce_sources(sources .)
add_library(chargeonce_models STATIC ${sources})
set_target_properties(chargeonce_models PROPERTIES AUTOMOC ON)
target_precompile_headers(chargeonce_models PRIVATE ${CHARGEONCE_COMMON_HEADERS})
target_link_libraries(chargeonce_models
  PUBLIC Qt6::Core tl::expected
  PRIVATE Qt6::Network Boost::headers CURL::libcurl OpenSSL::Crypto PkgConfig::MariaDB PostgreSQL::PostgreSQL
          ${Hiredis} Qt6Keychain::Qt6Keychain SQLite::SQLite3 simdjson::simdjson
          tomlplusplus::tomlplusplus ${Csv} ${Haru} ${XlsxWriter} PkgConfig::Minizip)
set_source_files_properties(files/pdf_page.cpp PROPERTIES COMPILE_DEFINITIONS CHARGEONCE_PDF_FONTS="${PdfFonts}")

# One source knows the version, so that a release does not rebuild the rest.
set_source_files_properties(core/version.cpp PROPERTIES COMPILE_DEFINITIONS CHARGEONCE_VERSION="${PROJECT_VERSION}")

file(GLOB migrations CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/migrations/*.sql)
qt_add_resources(chargeonce_models migrations PREFIX / BASE ${PROJECT_SOURCE_DIR}/resources FILES ${migrations})
