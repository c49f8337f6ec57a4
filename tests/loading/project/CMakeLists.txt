# A user's project, which knows nothing of Ocelot.
cmake_minimum_required(VERSION 3.20)
project(Squares LANGUAGES CXX CUDA)
add_executable(squares main.cpp squares.cu)
