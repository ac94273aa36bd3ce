cmake_minimum_required(VERSION 4.4)
project(consumer CXX)

include(FetchContent)
FetchContent_Declare(tensorops GIT_REPOSITORY "${TENSOROPS_URL}" GIT_TAG "${TENSOROPS_TAG}")
FetchContent_MakeAvailable(tensorops)

add_executable(consumer consumer.cpp)
target_link_libraries(consumer PRIVATE tensorops::tensorops)
