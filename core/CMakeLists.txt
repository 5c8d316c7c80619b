file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(core STATIC ${sources})
target_include_directories(core PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(core PUBLIC dependencies)

# Most compile time goes to headers, so each folder compiles as one unit.
set_target_properties(core PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
foreach(source ${sources})
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(GET folder FILENAME group)
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
endforeach()

if(EMSCRIPTEN)
  # The core formats only text and integers.
  target_compile_definitions(core PUBLIC FMT_OPTIMIZE_SIZE=2 FMT_BUILTIN_TYPES=0 JSON_NO_IO)
endif()
if(DELTA_ENGINE_FUZZ)
  target_compile_options(core PRIVATE -fsanitize=fuzzer-no-link)
endif()
