cmake_minimum_required(VERSION 3.13)
project(tinytwin LANGUAGES C)

add_library(tinytwin STATIC tinytwin.c update/slots.c update/store.c update/updater.c)
target_include_directories(tinytwin PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_features(tinytwin PUBLIC c_std_99)
