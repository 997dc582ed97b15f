// The register unit of one core. Each family of instructions has a source file of its own.
#pragma once

#include <algorithm>
#include <vector>

#include "hazards.h"
#include "host.h"
#include "lanes.h"
#include "schedule.h"

namespace ascot::reg {

class VectorUnit final : public Unit {
 public:
  explicit VectorUnit(std::unique_ptr<Host> host) : host_(std::move(host)) {}

  // unit.cc
  void Begin(const Where&, const Pointer*, int) override;
  void End() override;
  void AccessScalar(const Where&, Pointer, int64_t, bool) override;
  void Barrier(const Where&, MemType, MemType) override;

  // arithmetic.cc
  void Compute(const Where&, Op, Mode, Operand, const Register*, const Register*,
               const Mask*) override;
  void ComputeWithScalar(const Where&, Op, Mode, Operand, const Register*, const void*,
                         const Mask*) override;
  void AddWithCarry(const Where&, bool, Mask&, Operand, Operand, Operand, const Mask*,
                    const Mask&) override;
  void MultiplyWide(const Where&, Operand, Operand, Operand, Operand, const Mask&) override;
  void Modulus(const Where&, Operand, Operand, const Mask&) override;
  void ExpSub(const Where&, int, Operand, Operand, Operand, const Mask&) override;

  // casts.cc
  void Cast(const Where&, Conversion, Operand, Operand, const Mask&) override;
  void MulsCast(const Where&, int, Operand, Operand, float, const Mask&) override;
  void Truncate(const Where&, Rounding, Operand, Operand, const Mask&) override;

  // reductions.cc
  void Reduce(const Where&, Reduction, Group, Operand, Operand, const Mask&) override;
  void Histogram(const Where&, bool, bool, Operand, Operand, const Mask&) override;

  // shuffles.cc
  void Select(const Where&, Operand, const Register*, const Register*, const Mask&) override;
  void Arange(const Where&, bool, Operand, const void*) override;
  void Broadcast(const Where&, bool, Mode, Operand, Operand, const Mask&) override;
  void Interleave(const Where&, bool, Operand, Operand, Operand, Operand) override;
  void Repack(const Where&, bool, Operand, Operand) override;
  void Permute(const Where&, Operand, Operand, Operand) override;
  void Squeeze(const Where&, bool, Operand, Operand, const Mask&) override;
  void Unsqueeze(const Where&, Operand, const Mask&) override;

  // masks.cc
  void Compare(const Where&, Comparison, Mask&, Operand, const Register*, const void*,
               const Mask&) override;
  void MaskFirst(const Where&, Mask&, int, uint32_t, int) override;
  void MaskFromFlags(const Where&, Mask&, int, const Register&, int) override;
  void MaskLogic(const Where&, Op, Mask&, const Mask&, const Mask&, const Mask&) override;
  void MaskSelect(const Where&, Mask&, const Mask&, const Mask&, const Mask&) override;
  void MaskInterleave(const Where&, bool, int, Mask&, Mask&, const Mask&, const Mask&) override;
  void MaskRepack(const Where&, bool, bool, Mask&, const Mask&) override;

  // loads.cc
  void Load(const Where&, LoadDist, Operand, Register*, Place) override;
  void LoadBlocks(const Where&, Operand, Place, uint32_t, const Mask&) override;
  void LoadMask(const Where&, MaskDist, Mask&, Place) override;
  void Gather(const Where&, Operand, Pointer, int, Operand, const Mask&) override;
  void GatherBlocks(const Where&, Operand, Pointer, Operand, const Mask&) override;
  void PrepareLoad(const Where&, Unaligned&, Place) override;
  void LoadUnaligned(const Where&, Operand, Unaligned*, Place, int64_t) override;

  // stores.cc
  void Store(const Where&, StoreDist, Place, Operand, const Register*, const Mask&) override;
  void StoreBlocks(const Where&, Place, Operand, uint32_t, const Mask&) override;
  void StoreMask(const Where&, MaskDist, Place, const Mask&) override;
  void Scatter(const Where&, Pointer, Operand, Operand, const Mask&) override;
  void StoreUnaligned(const Where&, Place, Operand, Unaligned*, int64_t) override;
  void StoreMaskUnaligned(const Where&, Place, const Mask&, int, Unaligned&) override;
  void FinishStore(const Where&, Unaligned&, Place) override;

 private:
  // One instruction's access to UB.
  struct Transfer {
    const Where& where;
    int64_t address;
    Span buffer;
    Origin origin;  // of what is loaded or stored
  };

  // The last bytes of an unaligned store, which the chip has yet to write.
  struct Unfinished {
    const Unaligned* holder;
    Where where;
    int64_t end;
  };

  static Origin OriginOf(const Mask& mask) { return mask.origin; }
  static Origin OriginOf(const Mask* mask) { return mask ? mask->origin : Origin{}; }
  static Origin OriginOf(const Register* source) { return source ? source->origin : Origin{}; }
  static Origin OriginOf(Operand source) { return source.parts->origin; }

  // Counts an instruction, and returns the origin of its result.
  template <class... Sources>
  Origin Issue(const Where& where, Cost cost, const Sources&... sources) {
    if (!scopes_) RefuseOutsideFunction(where);
    Origin origin{};
    for (Origin source : {Origin{}, OriginOf(sources)...}) {
      origin = {std::max(origin.ready, source.ready), std::max(origin.load, source.load)};
    }
    origin.ready = schedule_.Issue(cost, origin.ready);
    return origin;
  }

  // Writing a register waits for the load that filled it before.
  static void SetOrigin(Operand dst, Origin origin) {
    origin.load = std::max(origin.load, dst.parts->origin.load);
    dst.parts[0].origin = dst.parts[dst.part_count - 1].origin = origin;
  }

  template <class... Sources>
  void Write(const Where& where, Cost cost, Operand dst, const Lanes& result,
             const Sources&... sources) {
    SetOrigin(dst, Issue(where, cost, sources...));
    result.WriteTo(dst);
  }

  bool Control(int bit) const { return control >> bit & 1; }
  bool SaturatesHalves() const {
    return Control(kGlobalSaturationBit) && !Control(kKeepInfinitiesBit);
  }

  // unit.cc
  [[gnu::cold, gnu::format(printf, 5, 6)]] void Report(const Where&, const char* kind,
                                                       const char* fix, const char* format, ...);
  void RefuseOutsideFunction(const Where&);
  void IssueSoFar();
  bool Supports(const Where& where, TypeSet types, Type type) {
    if (Has(types, type)) return true;
    Report(where, "unsupported", "", "does not take %s registers on a 950.", Name(type));
    return false;
  }
  int64_t AddressOf(const Where&, Pointer pointer);
  Span BufferAround(int64_t address);
  uint32_t BeginAccess(const Access&);
  Transfer BeginTransfer(const Where&, Place, int alignment, const void* holder, bool writes,
                         Origin);
  void NoteTouch(const Where&, Span buffer, Span bytes, bool writes);
  void ReportOverrun(const Where&, Span buffer, Span bytes, bool writes);
  void ReportHazard(const Access& earlier, int64_t address);
  void Read(const Transfer&, int64_t address, int64_t count, uint8_t* bytes, uint8_t* marks);
  void Write(const Transfer&, int64_t address, int64_t count, const uint8_t* bytes,
             const uint8_t* marks);

  // stores.cc
  void WriteSelected(const Transfer&, int64_t address, Image&, int first, int count, int width,
                     const Choice&);
  void WriteUnaligned(const Transfer&, Unaligned*, int64_t count, const Image&);

  // arithmetic.cc
  void ComputePart(Op, Mode, Type, Register& dst, const Register& a, const Register& b,
                   const Mask*) const;

  const std::unique_ptr<Host> host_;
  uint8_t *const ub_bytes_ = host_->ub_bytes, *const ub_marks_ = host_->ub_marks;
  const int64_t ub_size_ = host_->ub_size;

  // The function that is running.
  int scopes_ = 0;
  Where function_{};
  std::vector<Touch> touches_;
  uint32_t latest_touches_[64] = {};  // a guess at each line's place in `touches_`
  bool knows_all_buffers_ = false;
  std::vector<Span> buffers_;  // that this function has used, or may use
  std::vector<Unfinished> unfinished_;
  Hazards* hazards_ = nullptr;
  Schedule schedule_;
};

}  // namespace ascot::reg
