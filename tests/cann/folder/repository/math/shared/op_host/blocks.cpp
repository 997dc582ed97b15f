#include "blocks.h"
int SharedBlocks() { return 1; }
