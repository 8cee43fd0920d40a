cmake_minimum_required(VERSION 3.20)
project(d3d9 LANGUAGES CXX)

add_subdirectory(../../crates/kugutsu-c kugutsu)

add_executable(d3d9-example main.cpp)
set_target_properties(d3d9-example PROPERTIES OUTPUT_NAME d3d9 CXX_STANDARD 17 CXX_STANDARD_REQUIRED ON)
target_link_libraries(d3d9-example PRIVATE kugutsu::static d3d9)
if(MINGW)
    target_link_options(d3d9-example PRIVATE -municode -static)
endif()
