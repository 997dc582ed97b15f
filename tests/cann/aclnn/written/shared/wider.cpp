#include "wider.h"

op::DataType op::Wider(const aclTensor* a, const aclTensor* b) {
  return PromoteType(a->GetDataType(), b->GetDataType());
}
