add_library(core INTERFACE)
target_include_directories(dependencies INTERFACE ${PROJECT_SOURCE_DIR})
target_link_libraries(core INTERFACE dependencies)
if(EMSCRIPTEN)
  # The core formats only text and integers.
  target_compile_definitions(dependencies INTERFACE FMT_OPTIMIZE_SIZE=2 FMT_BUILTIN_TYPES=0 JSON_NO_IO)
endif()

# Every review page holds the core, so it is built as small as it can be. These touch every column of both
# documents, so they are built for speed.
set(hot_folders text json)
set(warm_folders model documents)

# Most compile time goes to headers, so each folder compiles as one unit.
foreach(folder ${hot_folders} ${warm_folders} checks backends plan graph access run apply review authoring report protocol)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(core_${folder} OBJECT ${sources})
  set_target_properties(core_${folder} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_link_libraries(core_${folder} PRIVATE dependencies)
  target_link_libraries(core INTERFACE $<TARGET_OBJECTS:core_${folder}>)
  add_dependencies(core core_${folder})
  if(EMSCRIPTEN AND folder IN_LIST warm_folders)
    target_compile_options(core_${folder} PRIVATE -Os)
  elseif(EMSCRIPTEN AND NOT folder IN_LIST hot_folders)
    target_compile_options(core_${folder} PRIVATE -Oz)
  endif()
  if(DELTA_ENGINE_FUZZ)
    target_compile_options(core_${folder} PRIVATE -fsanitize=fuzzer-no-link)
  endif()
endforeach()
