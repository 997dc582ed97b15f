#include "aclnn_sign.h"
#include "aclnnop/aclnn_masked_scatter.h"
#include "aclnnop/aclnn_select_with_bytes_mask.h"
#include "aclnnop/aclnn_stateless_random_uniform.h"
#include "cann_ops_rand.h"
#include "device.h"

void Show(const char* label, int status) { printf("%s: %d\n", label, status); }

void Misuse() {
  auto x = Floats({-2, 0, 3, -4}), out = Floats({9, 9, 9, 9});
  float on_host[4];
  if (Asked("host pointer")) aclSetRawTensorAddr(x, on_host);
  if (Asked("freed")) aclrtFree(x.memory);
  if (Asked("destroyed")) aclDestroyTensor(x);
  if (Asked("too short")) x.tensor = OnDevice<float>({1, 2}, ACL_FLOAT, {4});
  aclnnSignGetWorkspaceSize(x, out, &size, &executor);  // misused
  aclnnSign(nullptr, 0, executor, Stream());
  out.Print("not waited for");
}

int main() {
  if (getenv("MODE")) return Misuse(), 0;

  auto x = Floats({-2, 0, 3, -4}), out = Floats({9, 9, 9, 9});
  OnDevice<uint8_t> mask({1, 0, 0, 1}, ACL_BOOL, {4});
  CALL(aclnnSign, x, out);
  out.Print("sign");
  CALL(aclnnSelectWithBytesMask, x, OnDevice<float>({7}, ACL_FLOAT, {}), mask, out);
  out.Print("select");
  OnDevice<float> odd_places({9, 9, 9, 9}, ACL_FLOAT, {2}, {2}, 1);
  CALL(aclnnSign, OnDevice<float>({5, 0, -5}, ACL_FLOAT, {2}, {-2}, 2), odd_places);
  odd_places.Print("strided");

  Show("null", CALL(aclnnMaskedScatter, x, nullptr, x, out));
  Show("dtype", CALL(aclnnMaskedScatter, x, x, x, out));
  printf("message: %s\n", aclGetRecentErrMsg());
  Show("shape", CALL(aclnnSign, x, Floats({1, 2})));
  aclnnSignGetWorkspaceSize(x, out, &size, &executor);
  Show("another's executor", Finish(aclnnMaskedScatter));
  Show("first use", Finish(aclnnSign));
  Show("second use", Finish(aclnnSign));

  aclnnSignGetWorkspaceSize(x, out, &size, &executor);
  aclSetAclOpExecutorRepeatable(executor);
  Finish(aclnnSign);
  aclSetInputTensorAddr(executor, 0, x, Floats({1, 1, -1, 0}).memory);
  Finish(aclnnSign);
  out.Print("repeated");
  aclTensorList* list = aclCreateTensorList(&x.tensor, 1);
  aclSetDynamicInputTensorAddr(executor, 0, 0, list, Floats({0, -3, 0, 3}).memory);
  Finish(aclnnSign);
  out.Print("through a list");
  Show("past the list", aclSetDynamicInputTensorAddr(executor, 0, 1, list, x.memory));
  Show("destroy", aclDestroyAclOpExecutor(executor));

  const int64_t two = 2, four = 4;
  aclInitTensor(x, &two, 1, ACL_FLOAT, nullptr, 2, ACL_FORMAT_ND, &four, 1, x.memory);
  CALL(aclnnSign, x, odd_places);
  odd_places.Print("described again");

  const uint64_t seed = 0xFEDCBA9876543210;
  const int64_t shape[] = {4};
  Show("uniform status",
       CALL(aclnnStatelessRandomUniform, aclCreateIntArray(shape, 1), seed, 3, ACL_FLOAT, out));
  out.Print("uniform");
  float drawn[4] = {};
  Show("aclrand status", _aclrandStatelessRandomUniformV2(seed, 3, 1, drawn, 4, ACL_FLOAT));
  Floats({drawn, drawn + 4}).Print("aclrand");
  aclrandGenerator_t generator;
  aclrandCreateGenerator(&generator, ACLRAND_RNG_PSEUDO_DEFAULT);
  aclrandSetGeneratorSeed(generator, seed);
  aclrandSetGeneratorOffset(generator, 2);
  aclrandGenerateUniform(generator, drawn, 1);
  aclrandGenerateUniform(generator, drawn, 4);
  Floats({drawn, drawn + 4}).Print("generator");
  Show("no output", _aclrandStatelessRandomUniformV2(0, 0, 1, nullptr, 4, ACL_FLOAT));
  Show("no values", _aclrandStatelessRandomUniformV2(0, 0, 1, drawn, 0, 0, Stream()));
  Show("integers", _aclrandStatelessRandomUniformV2(0, 0, 1, drawn, 4, ACL_INT32));
}
