cmake_minimum_required(VERSION 3.22)
project(gridpress LANGUAGES C)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_C_STANDARD 11)
find_package(Threads REQUIRED)
find_program(GO go REQUIRED)

# The parts find each other by relative paths, so the build folder, an installation and the
# Python package all have this one layout.
set(library_dir lib)
set(go_dir lib/gridpress)
set(plugin_dir lib/gridpress/plugin)
set(go_library libgridpress_go${CMAKE_SHARED_LIBRARY_SUFFIX})

# Go tracks its own sources, so it is asked on every build.
set(go_build ${CMAKE_COMMAND} -E env CGO_ENABLED=1 ${GO} build -trimpath -buildvcs=false -ldflags=-s)
add_custom_target(go_library ALL
  COMMAND ${go_build} -buildmode=c-shared -o ${PROJECT_BINARY_DIR}/${go_dir}/${go_library} ./capi
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
install(PROGRAMS ${PROJECT_BINARY_DIR}/${go_dir}/${go_library} DESTINATION ${go_dir})

add_custom_target(command ALL
  COMMAND ${go_build} -o ${PROJECT_BINARY_DIR}/bin/gridpress ./cmd/gridpress
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
install(PROGRAMS ${PROJECT_BINARY_DIR}/bin/gridpress DESTINATION bin)

add_compile_options(-Wall -Wextra)
add_compile_definitions(_GNU_SOURCE)

file(GLOB loader_sources CONFIGURE_DEPENDS capi/loader/*.c capi/loader/posix/*.c)
add_library(gridpress SHARED ${loader_sources} filter/plugin/hdf5.c)
target_include_directories(gridpress PUBLIC include PRIVATE capi/loader)
target_compile_definitions(gridpress PRIVATE GRIDPRESS_GO_LIBRARY="gridpress/${go_library}")
target_link_libraries(gridpress PRIVATE Threads::Threads ${CMAKE_DL_LIBS} m)
set_target_properties(gridpress PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${library_dir})
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  target_link_options(gridpress PRIVATE LINKER:-z,nodelete) # hosts close plugins; Go cannot be unloaded
endif()
install(TARGETS gridpress DESTINATION ${library_dir})
install(DIRECTORY include/ DESTINATION include)

add_library(h5gridpress SHARED filter/plugin/plugin.c)
target_include_directories(h5gridpress PRIVATE capi/loader)
target_compile_definitions(h5gridpress PRIVATE GRIDPRESS_LIBRARY="../../$<TARGET_FILE_NAME:gridpress>")
target_link_libraries(h5gridpress PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(h5gridpress PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${plugin_dir})
install(TARGETS h5gridpress DESTINATION ${plugin_dir})

add_executable(test_capi EXCLUDE_FROM_ALL capi/test/test_capi.c)
target_link_libraries(test_capi PRIVATE gridpress Threads::Threads m)
set_target_properties(test_capi PROPERTIES ENABLE_EXPORTS ON) # it plays a static HDF5
add_dependencies(test_capi go_library)
