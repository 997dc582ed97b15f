#include "aclnnop/aclnn_blend.h"
#include "device.h"

int main() {
  double factor = Asked("l0op") ? -1 : Asked("kernel") ? -2 : Asked("zeros") ? -3 : 0.5;
  const aclScalar* alpha = aclCreateScalar(&factor, ACL_DOUBLE);
  // This is [[1, 3, 5], [2, 4, 6]].
  OnDevice<float> transposed({1, 2, 3, 4, 5, 6}, ACL_FLOAT, {2, 3}, {1, 2});
  OnDevice<int32_t> row({20, 40, 60}, ACL_INT32, {3});
  auto out = Floats(std::vector<float>(6), {2, 3});
  if (Asked("aicpu"))
    CALL(aclnnBlend, transposed, OnDevice<double>({1}, ACL_DOUBLE, {1}), alpha, out);

  if (const int status = CALL(aclnnBlend, transposed, row, alpha, out)) return status;
  out.Print("broadcast");
  CALL(aclnnBlend, transposed, row, alpha, transposed);
  transposed.Print("strided");
  CALL(aclnnBlend, out, out, alpha, out);
  out.Print("in place");
  printf("null: %d\n", CALL(aclnnBlend, out, nullptr, alpha, out));
  printf("shapes: %d\n", CALL(aclnnBlend, out, Floats({1, 2}), alpha, out));
  printf("no kernel: %d\n", CALL(aclnnBlend, row, row, alpha, row));
  aclnnBlendGetWorkspaceSize(transposed, row, alpha, out, &size, &executor);
  size -= 1;
  printf("small workspace: %d\n", Finish(aclnnBlend));
}
