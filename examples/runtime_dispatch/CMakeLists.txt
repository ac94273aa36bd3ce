cmake_minimum_required(VERSION 4.4)
project(runtime_dispatch LANGUAGES CXX)

add_subdirectory(../.. tensorops) # or find_package(tensorops), or FetchContent

add_executable(runtime_dispatch main.cpp)
tensorops_add_variants(runtime_dispatch preprocess.cpp)
