# Builds the C library with cargo, and defines kugutsu::static and kugutsu::shared. Use it through add_subdirectory or
# FetchContent, or install it for find_package and pkg-config.
cmake_minimum_required(VERSION 3.20)
file(STRINGS ${CMAKE_CURRENT_SOURCE_DIR}/../../Cargo.toml version REGEX "^version = " LIMIT_COUNT 1)
string(REGEX MATCH "[0-9.]+" version "${version}")
project(kugutsu VERSION ${version} LANGUAGES C)

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(default_target "")
if(MINGW AND CMAKE_SIZEOF_VOID_P EQUAL 8)
    set(default_target x86_64-pc-windows-gnu)
elseif(MINGW)
    set(default_target i686-pc-windows-gnu)
elseif(MSVC AND CMAKE_SIZEOF_VOID_P EQUAL 4)
    set(default_target i686-pc-windows-msvc)
endif()
set(KUGUTSU_TARGET "${default_target}" CACHE STRING "The Rust target triple, or nothing for the host")
set(KUGUTSU_PROFILE release CACHE STRING "The cargo profile: release or dev")
set(KUGUTSU_TARGET_DIR ${CMAKE_CURRENT_BINARY_DIR}/cargo CACHE PATH "Where cargo builds")
find_program(KUGUTSU_CARGO cargo REQUIRED)

string(REGEX REPLACE "^dev$" debug profile_dir ${KUGUTSU_PROFILE})
cmake_path(SET KUGUTSU_LIBRARY_DIR NORMALIZE ${KUGUTSU_TARGET_DIR}/${KUGUTSU_TARGET}/${profile_dir})
set(KUGUTSU_RUNTIME_DIR ${KUGUTSU_LIBRARY_DIR})
set(KUGUTSU_INCLUDE_DIR ${CMAKE_CURRENT_SOURCE_DIR}/include)
include(cmake/kugutsu-targets.cmake)

if(KUGUTSU_TARGET)
    set(target_option --target ${KUGUTSU_TARGET})
endif()
add_custom_target(kugutsu-cargo ALL
    COMMAND ${KUGUTSU_CARGO} build --package kugutsu-c --profile ${KUGUTSU_PROFILE} --target-dir ${KUGUTSU_TARGET_DIR}
            ${target_option}
    BYPRODUCTS ${KUGUTSU_STATIC} ${KUGUTSU_SHARED} ${KUGUTSU_IMPORT}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    USES_TERMINAL VERBATIM)
add_dependencies(kugutsu::static kugutsu-cargo)
add_dependencies(kugutsu::shared kugutsu-cargo)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/kugutsu)
configure_package_config_file(cmake/kugutsu-config.cmake.in kugutsu-config.cmake INSTALL_DESTINATION ${package_dir}
    PATH_VARS CMAKE_INSTALL_BINDIR CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR)
write_basic_package_version_file(kugutsu-config-version.cmake COMPATIBILITY SameMinorVersion)
file(RELATIVE_PATH include_from_lib ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(JOIN KUGUTSU_SYSTEM_LIBRARIES " -l" system_libraries)
configure_file(cmake/kugutsu.pc.in kugutsu.pc @ONLY)

install(FILES include/kugutsu.h TYPE INCLUDE)
install(FILES ${KUGUTSU_STATIC} ${KUGUTSU_IMPORT} TYPE LIB)
if(WIN32)
    install(PROGRAMS ${KUGUTSU_SHARED} TYPE BIN)
else()
    install(PROGRAMS ${KUGUTSU_SHARED} TYPE LIB)
endif()
install(FILES cmake/kugutsu-targets.cmake ${CMAKE_CURRENT_BINARY_DIR}/kugutsu-config.cmake
              ${CMAKE_CURRENT_BINARY_DIR}/kugutsu-config-version.cmake DESTINATION ${package_dir})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/kugutsu.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
