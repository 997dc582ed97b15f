// Joins the register unit of native/registers/ to a core that runs a compiled kernel.
#include "bound_core.h"

namespace ascot::machine {
namespace {

class RegisterHost final : public reg::Host {
 public:
  explicit RegisterHost(BoundCore& core)
      : Host(core.ub.bytes, core.ub.marks, core.ub.size), core_(core) {}

  reg::Span BufferAround(int64_t address) override {
    const Extent buffer = core_.BufferAround(address);
    return {buffer.start, buffer.end};
  }

  void Issue(const reg::Where& where, double cycles, const std::vector<reg::Touch>& all) override {
    OrEscape([&] {
      core_.Issue(kV, MoveTo(where), cycles, 0);
      for (const reg::Touch& touch : all) {
        core_.TouchRaw(MoveTo(touch.where), touch.bytes.start, touch.bytes.end, touch.writes);
      }
    });
  }

  void AccessScalar(const reg::Where& where, reg::Span bytes, bool writes) override {
    OrEscape([&] {
      MoveTo(where);
      const Local tensor = {core_.HandleAround(bytes.start), bytes.start, bytes.end - bytes.start};
      for (int64_t i = 0; i < tensor.bytes; ++i) {
        uint8_t byte = ub_bytes[bytes.start + i];
        writes ? core_.StoreLocal(tensor, i, 1, &byte) : core_.LoadLocal(tensor, i, 1, &byte);
      }
    });
  }

  void Report(const reg::Where& where, const char* kind, const char* message,
              const char* fix) override {
    OrEscape([&] {
      MoveTo(where);
      if (!core_.grid.tolerated.insert({kind, core_.site}).second) return;
      core_.Ask("worded", {kind, message, fix});
    });
  }

 private:
  NameId MoveTo(const reg::Where& where) {
    core_.site = core_.grid.origins.Site(where.file, where.line);
    return core_.grid.origins.Literal(where.name);
  }

  template <class Body>
  void OrEscape(Body body) {
    if (!Guarded(&core_, [&](BoundCore&) { body(); })) core_.escape();
  }

  BoundCore& core_;
};

}  // namespace

reg::Unit& RegistersOf(BoundCore& core) {
  if (!core.register_unit) core.register_unit = reg::NewUnit(std::make_unique<RegisterHost>(core));
  return *core.register_unit;
}

}  // namespace ascot::machine
