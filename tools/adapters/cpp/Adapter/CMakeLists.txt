cmake_minimum_required(VERSION 3.16)
project(adapter CXX)

# README.md says how to install it.
find_package(nlohmann_json 3 REQUIRED)

add_executable(adapter main.cpp protocol.cpp)
target_compile_features(adapter PRIVATE cxx_std_17)
target_link_libraries(adapter PRIVATE nlohmann_json::nlohmann_json)
# The generator expression keeps Visual Studio from adding a folder for the configuration.
set_target_properties(adapter PROPERTIES RUNTIME_OUTPUT_DIRECTORY "$<1:${CMAKE_BINARY_DIR}>")

# YOUR ENGINE: replace this with its sources, or with
#   add_subdirectory(../../physics physics)
#   target_link_libraries(adapter PRIVATE physics)
target_include_directories(adapter PRIVATE ../StandIn)
