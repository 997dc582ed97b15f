// A graph's node is only named here: nothing builds graphs.
#pragma once

#include "ascend_string.h"
#include "tensor.h"

namespace ge {
class Operator;
}
