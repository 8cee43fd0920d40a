# The test program, built as a user's would be: against an installed Kugutsu.
cmake_minimum_required(VERSION 3.20)
project(kugutsu-test LANGUAGES C)

find_package(kugutsu 0.1 REQUIRED)
foreach(kind static shared)
    add_executable(api-${kind} api.c)
    target_compile_options(api-${kind} PRIVATE -std=c99 -g -Wall -Wextra -Wpedantic -Werror)
    target_link_libraries(api-${kind} PRIVATE kugutsu::${kind} m)
endforeach()
