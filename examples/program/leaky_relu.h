#pragma once

#include "acl/acl.h"

// Queues y = x < 0 ? slope * x : x on the stream. Both arrays are device memory.
void LeakyRelu(float* x, float* y, uint32_t count, float slope, aclrtStream stream);
