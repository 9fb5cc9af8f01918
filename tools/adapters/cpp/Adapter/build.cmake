# Configures and builds in one command, on any platform: cmake -P build.cmake
set(source "${CMAKE_CURRENT_LIST_DIR}")
set(options -DCMAKE_BUILD_TYPE=Release)
if(DEFINED ENV{VCPKG_ROOT})
  list(APPEND options "-DCMAKE_TOOLCHAIN_FILE=$ENV{VCPKG_ROOT}/scripts/buildsystems/vcpkg.cmake")
endif()

execute_process(COMMAND "${CMAKE_COMMAND}" -S "${source}" -B "${source}/build" ${options} RESULT_VARIABLE failed)
if(NOT failed)
  execute_process(COMMAND "${CMAKE_COMMAND}" --build "${source}/build" --config Release RESULT_VARIABLE failed)
endif()
if(failed)
  message(FATAL_ERROR "The adapter did not build. Its README.md says what it needs.")
endif()
