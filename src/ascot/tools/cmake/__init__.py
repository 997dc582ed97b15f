"""The CMake package that gives `find_package(ASC)` and the language ASC."""
