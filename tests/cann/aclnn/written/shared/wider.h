// A helper outside op_api/, of the kind that a repository's operators share.
#include "opdev/data_type_utils.h"

namespace op {
DataType Wider(const aclTensor* a, const aclTensor* b);
}
