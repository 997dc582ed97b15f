# find_package(ASC) for ascot: the language ASC compiles for the simulator, and an executable with
# any of it runs there. Like CANN's package, this one is found before project().
set(ASCOT_DRIVER "${CMAKE_CURRENT_LIST_DIR}/driver")
list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_LIST_DIR}")
set(ASCEND_HOME_PATH "${CMAKE_CURRENT_LIST_DIR}")
set(ENV{ASCEND_HOME_PATH} "${ASCEND_HOME_PATH}")
link_directories("${ASCEND_HOME_PATH}/lib64")

# Plain C++ that calls ACL is loaded by the simulator as a library, and its findings need lines.
add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-fPIC;-gdwarf-4>")
include_directories(SYSTEM "$ENV{ASCEND_HOME_PATH}/include")
set(CMAKE_CXX_LINK_EXECUTABLE
    "\"${ASCOT_DRIVER}\" link-cxx <CMAKE_CXX_COMPILER> -- <FLAGS> <LINK_FLAGS> <OBJECTS> -o <TARGET> <LINK_LIBRARIES>")

set(ASC_FOUND TRUE)
