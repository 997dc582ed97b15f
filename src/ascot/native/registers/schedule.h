// The modelled time of a vector function. Instructions start as soon as their operands exist and a
// port is free, within a window of the oldest unfinished one.
#pragma once

#include <algorithm>

namespace ascot::reg {

enum class Port { kCompute, kMask, kLoad, kStore };

// How long an instruction keeps its port busy. One that can issue two at a time costs half of
// the cycles in Huawei's table of rates.
struct Cost {
  Port port;
  double cycles;
  double latency = 6;  // until the result exists
};

constexpr Cost Dual(double cycles, Port port = Port::kCompute) { return {port, cycles / 2}; }
constexpr Cost Single(double cycles, Port port = Port::kCompute) { return {port, cycles}; }

inline constexpr Cost kReductionCost = {Port::kCompute, 1, 30};

class Schedule {
 public:
  // Returns the cycle at which the result exists.
  double Issue(Cost cost, double operands_ready) {
    double& oldest = retired_[issued_++ % kWindow];
    double& port = free_[static_cast<int>(cost.port)];
    const double start = std::max(port, oldest);
    port = start + cost.cycles;
    // A store also takes one of the two reads that UB allows in a cycle.
    if (cost.port == Port::kStore) free_[static_cast<int>(Port::kLoad)] += cost.cycles / 2;
    const double ready = std::max(start, operands_ready) + cost.latency;
    oldest = end_ = std::max(end_, ready);
    if (cost.port == Port::kStore) stores_done_ = std::max(stores_done_, ready);
    return ready;
  }

  // Makes later loads and stores wait for the earlier stores, and so for what they stored.
  void Barrier() {
    for (Port port : {Port::kLoad, Port::kStore}) {
      double& free = free_[static_cast<int>(port)];
      free = std::max(free, stores_done_ + kBarrierCycles);
    }
  }

  // Ends a function, and returns the cycles that it took.
  double Finish() {
    const double cycles = end_ - begun_;
    begun_ = end_;
    std::fill_n(free_, 4, end_);
    return cycles;
  }

 private:
  // Huawei publishes neither these nor the latencies. They are fitted to its samples' timings.
  static constexpr int kWindow = 96;
  static constexpr double kBarrierCycles = 8;

  double free_[4] = {}, retired_[kWindow] = {};
  double begun_ = 0, end_ = 0, stores_done_ = 0;
  unsigned issued_ = 0;
};

}  // namespace ascot::reg
