// Stands in for the C library's header, whose assert would abort the Python process.
#include "ascot/debug.h"
