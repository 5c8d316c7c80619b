# nlohmann_json and fmt: from the given folder, else installed, else fetched.
include(FetchContent)
add_library(dependencies INTERFACE)

if(DELTA_ENGINE_HEADERS)
  target_include_directories(dependencies SYSTEM INTERFACE ${DELTA_ENGINE_HEADERS})
  target_compile_definitions(dependencies INTERFACE FMT_HEADER_ONLY)
else()
  FetchContent_Declare(nlohmann_json
    URL https://github.com/nlohmann/json/releases/download/v3.12.0/json.tar.xz
    FIND_PACKAGE_ARGS 3.11)
  FetchContent_Declare(fmt
    URL https://github.com/fmtlib/fmt/archive/refs/tags/12.2.0.tar.gz
    FIND_PACKAGE_ARGS 9)
  FetchContent_MakeAvailable(nlohmann_json fmt)
  target_link_libraries(dependencies INTERFACE nlohmann_json::nlohmann_json fmt::fmt)
endif()
