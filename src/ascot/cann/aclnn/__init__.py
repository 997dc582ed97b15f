"""aclnn for C++ programs: the two-phase call, generated or hand-written, and folders' examples."""
