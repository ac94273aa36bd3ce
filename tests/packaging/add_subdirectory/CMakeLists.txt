cmake_minimum_required(VERSION 4.4)
project(consumer CXX)

add_subdirectory(tensorops)

add_executable(consumer consumer.cpp)
target_link_libraries(consumer PRIVATE tensorops::tensorops)
