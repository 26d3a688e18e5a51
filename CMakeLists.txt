cmake_minimum_required(VERSION 3.25)
project(ChargeOnce VERSION 0.3.0 LANGUAGES CXX)

option(BUILD_TESTING "Build the test suites" ON)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_AUTOGEN_ORIGIN_DEPENDS OFF) # moc needs no library, so linting does not wait for a build.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

find_program(CCACHE ccache)
if(CCACHE)
  # Without this sloppiness ccache refuses every file that uses a precompiled header.
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}
      CCACHE_NOHASHDIR=1 CCACHE_SLOPPINESS=pch_defines,time_macros ${CCACHE})
endif()
find_program(MOLD mold)
if(MOLD)
  add_link_options(-fuse-ld=mold)
endif()

# Designated initializers leave members at their defaults on purpose.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow=local -Werror -Wno-missing-field-initializers)
include_directories(${PROJECT_SOURCE_DIR})

find_package(Qt6 6.4 REQUIRED COMPONENTS Core DBus Network Widgets Charts Svg Test)
find_package(PkgConfig REQUIRED)

# Rows and requests are many small objects that pass between threads, which the C library frees slowly.
# The sanitizers bring an allocator of their own.
if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  find_library(Mimalloc mimalloc REQUIRED)
  link_libraries(-Wl,--push-state,--no-as-needed ${Mimalloc} -Wl,--pop-state)
endif()

# CMake 3.25 does not run moc again for a source that is new to a target.
file(GLOB mocStamps ${PROJECT_BINARY_DIR}/*/*_autogen/timestamp)
foreach(stamp IN LISTS mocStamps)
  file(REMOVE ${stamp})
endforeach()

# Lists the sources under the given folders, so that a new file needs no line here.
function(chargeonce_sources variable)
  set(patterns ${ARGN})
  list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE sources)
  list(TRANSFORM patterns APPEND /*.h OUTPUT_VARIABLE headers)
  file(GLOB_RECURSE found CONFIGURE_DEPENDS ${sources} ${headers})
  set(${variable} ${found} PARENT_SCOPE)
endfunction()

set(CHARGEONCE_COMMON_HEADERS <QDateTime> <QJsonArray> <QJsonDocument> <QJsonObject> <QObject> <QStringList>
    <QTimeZone> <QUrl> <algorithm> <chrono> <functional> <map> <memory> <mutex> <optional> <ranges> <set> <span>
    <thread> <unordered_map> <unordered_set> <variant> <vector>)

add_subdirectory(models)
add_subdirectory(ui)
add_subdirectory(app)
add_subdirectory(packaging)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
