cmake_minimum_required(VERSION 3.22)
project(gridpress LANGUAGES C)

option(GRIDPRESS_READER "Build a small library that only decodes arrays and the HDF5 filter's chunks" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
if(MSVC)
  message(FATAL_ERROR "Go needs gcc or clang: on Windows, build with MinGW-w64")
endif()
set(CMAKE_C_STANDARD 11)
find_program(GO go REQUIRED)

# The parts find each other by relative paths, so the build folder, an installation and the
# Python package all have this one layout.
set(library_dir lib)
set(go_dir lib/gridpress)
set(plugin_dir lib/gridpress/plugin)
set(go_library libgridpress_go${CMAKE_SHARED_LIBRARY_SUFFIX})

# Go tracks its own sources, so it is asked on every build. For a cross build, it takes CC, GOOS and GOARCH from the
# environment: release/build.py sets them.
set(go_for_target ${CMAKE_COMMAND} -E env CGO_ENABLED=1 ${GO})
set(go_flags -trimpath -buildvcs=false -ldflags=-s)
if(GRIDPRESS_READER)
  list(APPEND go_flags -tags=reader)
endif()
set(go_build ${go_for_target} build ${go_flags})
set(go_packages ./capi)
add_custom_target(go_library ALL
  COMMAND ${go_build} -buildmode=c-shared -o ${PROJECT_BINARY_DIR}/${go_dir}/${go_library} ./capi
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
install(PROGRAMS ${PROJECT_BINARY_DIR}/${go_dir}/${go_library} DESTINATION ${go_dir})

# The command relies on Linux to replace files safely and to watch its child process.
if(CMAKE_SYSTEM_NAME STREQUAL Linux AND NOT GRIDPRESS_READER)
  add_custom_target(command ALL
    COMMAND ${go_build} -o ${PROJECT_BINARY_DIR}/bin/gridpress ./cmd/gridpress
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  # The two share most packages, which Go would otherwise compile twice at the same time.
  add_dependencies(command go_library)
  install(PROGRAMS ${PROJECT_BINARY_DIR}/bin/gridpress DESTINATION bin)
  list(APPEND go_packages ./cmd/gridpress)
endif()

# The wheel, the tarball and the jar are made from an installation, so each carries the licences of what it links.
add_custom_target(notices ALL
  COMMAND ${go_for_target} list -deps -json=Dir,Module ${go_flags} ${go_packages}
    | ${CMAKE_COMMAND} -E env GOOS= GOARCH= ${GO} run ./internal/notices ${PROJECT_BINARY_DIR}/NOTICES.txt
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
install(FILES ${PROJECT_BINARY_DIR}/NOTICES.txt DESTINATION share/doc/gridpress)

add_compile_options(-Wall -Wextra)
add_compile_definitions(_GNU_SOURCE)
link_libraries(${CMAKE_DL_LIBS})
if(WIN32)
  set(system windows)
else()
  set(system posix)
  find_package(Threads REQUIRED)
  link_libraries(Threads::Threads m)
endif()

# Builds and installs a shared library in one folder on every system. Windows would put it among the programs.
function(place_library target folder)
  set_target_properties(${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${folder} RUNTIME_OUTPUT_DIRECTORY ${folder})
  install(TARGETS ${target} LIBRARY DESTINATION ${folder} RUNTIME DESTINATION ${folder}
    ARCHIVE DESTINATION ${library_dir})
endfunction()

file(GLOB loader_sources CONFIGURE_DEPENDS capi/loader/*.c capi/loader/${system}/*.c)
add_library(gridpress SHARED ${loader_sources} filter/plugin/hdf5.c)
target_include_directories(gridpress PUBLIC include PRIVATE capi/loader)
target_compile_definitions(gridpress PRIVATE GRIDPRESS_GO_LIBRARY="gridpress/${go_library}")
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  target_link_options(gridpress PRIVATE LINKER:-z,nodelete) # Hosts close plugins, but Go cannot be unloaded.
endif()
place_library(gridpress ${library_dir})
install(DIRECTORY include/ DESTINATION include)

add_library(h5gridpress SHARED filter/plugin/plugin.c)
target_include_directories(h5gridpress PRIVATE capi/loader)
target_compile_definitions(h5gridpress PRIVATE GRIDPRESS_LIBRARY="../../$<TARGET_FILE_NAME:gridpress>")
place_library(h5gridpress ${plugin_dir})

file(GLOB test_sources CONFIGURE_DEPENDS capi/test/*.c)
add_executable(test_capi EXCLUDE_FROM_ALL ${test_sources})
target_include_directories(test_capi PRIVATE capi/loader)
target_compile_definitions(test_capi PRIVATE GRIDPRESS_PLUGIN="gridpress/plugin/$<TARGET_FILE_NAME:h5gridpress>")
target_link_libraries(test_capi PRIVATE gridpress)
# It plays a static HDF5, so it exports its symbols. It lies beside the library, where Windows looks for that.
set_target_properties(test_capi PROPERTIES ENABLE_EXPORTS ON RUNTIME_OUTPUT_DIRECTORY ${library_dir})
add_dependencies(test_capi go_library h5gridpress)
