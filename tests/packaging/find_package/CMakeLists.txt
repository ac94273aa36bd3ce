cmake_minimum_required(VERSION 3.24)
project(consumer CXX)

find_package(tensorops ${WANTED_VERSION} REQUIRED)

add_executable(consumer consumer.cpp)
target_link_libraries(consumer PRIVATE tensorops::tensorops)
