"""The CMake package that gives `find_package(ASC)` and the language ASC."""

# An executable that CMake built is a script, beside the library that has this after its name.
LIBRARY_SUFFIX = ".ascot.so"
