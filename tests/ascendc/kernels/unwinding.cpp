// Kernels that are stopped while they own objects. Each destructor counts itself in `counts`.
#include "shorthand.h"

struct Counted {
  ~Counted() { ++*count; }
  __gm__ int32_t* count;
};

__aicore__ inline void Fault() { Duplicate(Ub(64)[1], 0.0f, 8); }

KERNEL nested(__gm__ int32_t* counts) {
  Counted outer{counts};
  [&] {
    Counted inner{counts + 1};
    Fault();
  }();
  counts[2] = 1;
}

KERNEL destructor_makes_calls(__gm__ int32_t* counts) {
  struct Tidy {
    ~Tidy() {
      Gm<int32_t>(out).SetValue(2, 1);
      Gm<int32_t>(out).SetValue(1000, 1);
    }
    GM_ADDR out;
  };
  Counted outer{counts};
  TPipe pipe;
  Tidy tidy{(GM_ADDR)counts};
  Fault();
}

KERNEL others_wait_at_a_barrier(__gm__ int32_t* counts) {
  Counted mine{counts + GetBlockIdx()};
  if (GetBlockIdx() == 2) Fault();
  SyncAll();
}

KERNEL kernel_catches_everything(__gm__ int32_t* counts) {
  Counted outer{counts};
  try {
    Fault();
  } catch (...) {
  }
  Gm<int32_t>((GM_ADDR)counts).SetValue(2, 1);
}

// C++ cannot unwind these to the end.

KERNEL fault_in_a_destructor(__gm__ int32_t*) {
  struct Faulty {
    ~Faulty() { Fault(); }
  } faulty;
}

KERNEL fault_in_a_noexcept_function(__gm__ int32_t* counts) {
  [&]() noexcept {
    Fault();
    counts[2] = 1;
  }();
}

KERNEL destructor_asserts(__gm__ int32_t*) {
  struct Checked {
    ~Checked() { ASSERT(false); }
  } checked;
  Fault();
}

KERNEL destructor_loops_on_a_call(__gm__ int32_t*) {
  struct Drained {
    ~Drained() {
      while (!queue.VacantInQue()) {
      }
    }
    TQue<TPosition::VECIN, 1> queue;
  } drained;
  Fault();
}
