// Matmul's names. Including its header is harmless, and using one is an error that says why.
#pragma once

#define ASCOT_NEEDS_CUBE \
  __attribute__((unavailable("Matmul needs the cube unit, which the simulator does not model")))

namespace AscendC {
namespace tiling {
struct ASCOT_NEEDS_CUBE TCubeTiling;
}
enum class CubeFormat { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR };

template <auto, auto, class, auto...>
struct MatmulType {};
template <class, class, class, class... Others>
struct ASCOT_NEEDS_CUBE Matmul;
template <class, class, class, class... Others>
struct ASCOT_NEEDS_CUBE MatmulImpl;
}  // namespace AscendC

namespace matmul = AscendC;
using AscendC::CubeFormat;
struct ASCOT_NEEDS_CUBE TCubeTiling;

namespace matmul_tiling {
class ASCOT_NEEDS_CUBE MatmulApiTiling;
class ASCOT_NEEDS_CUBE MultiCoreMatmulTiling;
class ASCOT_NEEDS_CUBE BatchMatmulTiling;
}  // namespace matmul_tiling

#undef ASCOT_NEEDS_CUBE
