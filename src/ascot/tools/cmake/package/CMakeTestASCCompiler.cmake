# The driver is ours, and says so itself if the C++ compiler does not work.
set(CMAKE_ASC_COMPILER_WORKS 1)
