// The pipes of one core, and what each knows to have finished on the others.
#pragma once

#include "journal.h"

namespace ascot::machine {

// Who supplies the events that a kernel leaves out.
enum class AutoSync : uint8_t {
  kOff,
  kCompiler,    // V after V, and everything to or from S
  kEverything,  // pyasc's insert_sync
};

class Pipes {
 public:
  Pipes(int count, Journal& journal, int core)
      : count_(count), journal_(journal), steps_(journal.steps[core]) {
    // Tick 1 is the start of the block. Scalar accesses share a tick until S next signals.
    for (int pipe = 0; pipe < count_; ++pipe) issued_[pipe] = stalled_[pipe] = 1;
    for (Clock& clock : known_) clock.own = issued_;
    ++issued_[kS];
  }

  int count() const { return count_; }
  Tick issued(int pipe) const { return issued_[pipe]; }
  const Clock& known(int pipe) const { return known_[pipe]; }

  // Says whether S has waited for every instruction of the other pipes.
  bool Idle() const {
    for (int pipe = 1; pipe < count_; ++pipe) {
      if (issued_[pipe] > known_[kS].own[pipe]) return false;
    }
    return true;
  }

  Tick Issue(Work work) {
    WriteScalars();
    latest_work_ = work;
    steps_.push_back(journal_.StepFor(work));
    if (work.pipe != kS) ++issued_[work.pipe];
    return issued_[work.pipe];
  }

  // A loop's scalar accesses go into the journal as one step for each line.
  void CountScalar(Origin origin) {
    for (latest_scalar_ = 0; latest_scalar_ < scalars_.size(); ++latest_scalar_) {
      Work& work = scalars_[latest_scalar_];
      if (work.origin.key() == origin.key()) return void(++work.size);
    }
    scalars_.push_back({kS, origin, 1, 1});
  }

  // Returns a flag that fires when all that `pipe` has been given so far is done.
  Clock Signal(int pipe) {
    Clock signal = known_[pipe];
    signal.own[pipe] = issued_[pipe];
    if (pipe == kS) ++issued_[kS];
    return signal;
  }

  // Holds `pipe`'s later instructions until `signal` fires.
  void Wait(int pipe, const Clock& signal) {
    for (int source = 1; source < count_; ++source) {
      if (signal.own[source] > known_[pipe].own[source]) Stall(pipe, source, signal.own[source]);
    }
    // S issues every instruction, so what it has waited for precedes all later work.
    for (int each = 0; each < count_; ++each) {
      if (each == pipe || pipe == kS) Learn(each, signal, issued_[each] + 1);
    }
  }

  // Tells `pipe` what its current instruction has learnt from another core's flag.
  void Observe(int pipe, const GridClock& others) {
    pipe == kS ? Wait(kS, {{}, others}) : Learn(pipe, {{}, others}, issued_[pipe]);
  }

  // Adds the event that makes `pipe`'s current access wait for an earlier instruction of `source`.
  void WaitFor(int pipe, int source, Tick tick) {
    const Past& past = pasts_[source];
    Clock signal;
    for (size_t back = 1; back <= std::min(past.count, kPastClocks); ++back) {
      const auto& [since, clock] = past.clocks[(past.count - back) % kPastClocks];
      if (since > tick) continue;
      signal = clock;
      break;
    }
    signal.own[source] = tick;
    if (source == kS) ++issued_[kS];
    // The access has been counted already, and the event belongs before it.
    if (pipe == kS) {
      const Origin origin = scalars_[latest_scalar_].origin;
      if (!--scalars_[latest_scalar_].size) scalars_.erase(scalars_.begin() + latest_scalar_);
      Wait(kS, signal);
      return CountScalar(origin);
    }
    steps_.pop_back();
    --issued_[pipe];
    Wait(pipe, signal);
    Issue(latest_work_);
  }

  // Spends `pipe`'s time until `source` has finished `tick`. This orders no accesses.
  void Stall(int pipe, int source, Tick tick) {
    if (tick <= stalled_[source]) return;
    WriteScalars();
    steps_.push_back(Journal::WaitStep(pipe, source, issued_[source] - tick));
    if (pipe == kS) stalled_[source] = tick;
  }

  // Finishes one pipe's work before it starts more.
  void Drain(int pipe) {
    // Vector instructions are timed one after another anyway.
    if (pipe != kV && pipe != kS) Stall(pipe, pipe, issued_[pipe]);
    known_[pipe].own[pipe] = issued_[pipe];
    if (pipe == kS) ++issued_[kS];
  }

  void DrainAll() {
    WriteScalars();
    Clock all;
    for (int pipe = 0; pipe < count_; ++pipe) all.Raise(Signal(pipe));
    Wait(kS, all);
  }

 private:
  // An event that the compiler inserts may name an instruction from a while ago, so each pipe
  // keeps its last few clocks, with the first tick that each held for.
  static constexpr size_t kPastClocks = 16;
  struct Past {
    std::pair<Tick, Clock> clocks[kPastClocks];
    size_t count = 0;
  };

  void Learn(int pipe, const Clock& signal, Tick since) {
    known_[pipe].Raise(signal);
    if (pipe == kS) return;
    Past& past = pasts_[pipe];
    if (!past.count || past.clocks[(past.count - 1) % kPastClocks].first != since) ++past.count;
    past.clocks[(past.count - 1) % kPastClocks] = {since, known_[pipe]};
  }

  void WriteScalars() {
    for (const Work& work : scalars_) steps_.push_back(journal_.StepFor(work));
    scalars_.clear();
  }

  const int count_;
  Journal& journal_;
  Journal::Steps& steps_;
  Ticks issued_{};
  Ticks stalled_{};  // what S has spent the time to wait for
  Clock known_[kMaxPipes];
  Past pasts_[kMaxPipes];
  std::vector<Work> scalars_;
  Work latest_work_{};
  size_t latest_scalar_ = 0;
};

}  // namespace ascot::machine
