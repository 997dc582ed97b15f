// Scatter, and the compaction that is its gradient. Both count each task's share of the mask
// first, which tells every task where its packed elements start.
#include "native/mask_reader.h"
#include "native/sweep.h"

namespace ascot::ASCOT_ISA {
namespace {

// starts[task] is the number of elements selected before that task; one more entry has the total.
void count_starts(const Operand& mask, Plan plan, int64_t* starts) {
  const int64_t values_read = is_row_mask(mask) ? mask.size / mask.shape[0] * 16 : mask.size;
  plan.threads = least(plan.threads, make_plan(mask.size, values_read).threads);
  parallel_for(plan, [&](int task, int64_t begin, int64_t end) {
    starts[task + 1] = count_selected(mask, begin, end);
  });
  starts[0] = 0;
  for (int task = 0; task < plan.tasks; ++task) starts[task + 1] += starts[task];
}

template <class T>
struct Scatter {
  const uint8_t* x;
  const uint8_t* mask;
  const uint8_t* updates;
  int64_t taken, available;
  bool in_place;

  ASCOT_INLINE T one(int64_t i) {
    const bool takes = (mask[i] != 0) & (taken < available);
    const uint8_t* const sources[] = {x + i * sizeof(T), updates + taken * sizeof(T)};
    taken += takes;
    return load<T>(sources[takes]);
  }

  template <bool Streaming, class Put>
  ASCOT_INLINE void block(int64_t i, Put put) {
    const uint8_t* from = x + i * sizeof(T);
    const uint8_t* packed = updates + taken * sizeof(T);
    uint64_t bits = mask_bits(mask + i);
    if (Streaming) {
      prefetch_block<T>(from);
      prefetch_block<T>(packed);
      prefetch_block<uint8_t>(mask + i);
    } else if (in_place && bits == 0) {
      return;
    }
    uint8_t last_updates[BLOCK * sizeof(T)];
    if (__builtin_expect(available - taken < BLOCK, 0)) {
      // Whole vectors would read past the end of updates.
      const int64_t left = available - taken;
      if (left == 0) bits = 0;
      while (count_bits(bits) > left) bits ^= uint64_t{1} << (63 - __builtin_clzll(bits));
      if (bits) memcpy(last_updates, packed, count_bits(bits) * sizeof(T));
      packed = bits ? last_updates : from;
    }
    taken += count_bits(bits);
    put([&](int j) {
      const uint64_t lanes = lane_bits<T>(bits, j);
      const auto result = expand<T>(lanes, load<Lanes<T>>(from + j * sizeof(T)), packed);
      packed += count_bits(lanes) * sizeof(T);
      return result;
    });
  }

  void skip(int64_t i, int64_t count) {
    taken = least(taken + count_set(mask + i, count), available);
  }
};

template <class T>
int64_t scatter_all(const ScatterCall& call) {
  const auto* updates = reinterpret_cast<const uint8_t*>(call.updates);
  const int64_t size = call.out.size;
  const bool touches_rows_only = call.x.data == call.out.data && is_row_mask(call.mask);
  // The selected rows usually lie together, so only many small tasks share them out evenly.
  Plan plan = make_plan(size, size * sizeof(T), touches_rows_only);
  bool streaming = should_stream(call.out, call.x.data);

  int64_t starts[MAX_TASKS + 1];
  starts[0] = 0;
  if (plan.tasks > 1 || call.least > 0 || call.most < size) {
    count_starts(call.mask, plan, starts);
    const int64_t selected = starts[plan.tasks];
    if (selected < call.least || selected > call.most) return selected;
    if (touches_rows_only) {
      if (selected == 0) return ACCEPTED;
      const int64_t bytes = selected * sizeof(T);
      plan.threads = least(plan.threads, make_plan(size, bytes).threads);
      streaming = bytes >= tuning.streaming_bytes;
    }
  }

  parallel_for(plan, [&](int task, int64_t begin, int64_t end) {
    int64_t taken = least(starts[task], call.available);
    const auto visit = [&](const uint8_t* x, const MaskRun& run, uint8_t* out) {
      if (run.bytes) {
        const Scatter<T> kernel = {x, run.bytes, updates, taken, call.available, x == out};
        taken = sweep<T>(kernel, out, run.length, streaming).taken;
        return;
      }
      const int64_t placed = run.value ? least(run.length, call.available - taken) : 0;
      const int64_t bytes = placed * sizeof(T);
      copy_bytes(updates + taken * sizeof(T), out, bytes, streaming);
      copy_bytes(x + bytes, out + bytes, run.length * sizeof(T) - bytes, streaming);
      taken += placed;
    };
    walk_masked(call.x, call.mask, call.out, begin, end, visit);
  });
  return ACCEPTED;
}

// Packs the selected elements into out[placed, limit), and returns the new `placed`.
template <class T>
int64_t compact_run(const uint8_t* x, const uint8_t* mask, int64_t length, uint8_t* out,
                    int64_t placed, int64_t limit) {
  for (int64_t i = 0; i < length && placed < limit; i += BLOCK) {
    uint64_t bits = 0;
    if (i + BLOCK <= length) {
      bits = mask_bits(mask + i);
    } else {
      for (int j = 0; i + j < length; ++j) bits |= uint64_t{mask[i + j] != 0} << j;
    }
    const uint8_t* from = x + i * sizeof(T);
    // Whole vectors are stored, which near the limit would reach into the next task's share.
    if (bits && i + BLOCK <= length && placed + BLOCK <= limit) {
      for (int j = 0; j < BLOCK; j += LANES<T>) {
        const uint64_t lanes = lane_bits<T>(bits, j);
        compress<T>(lanes, from + j * sizeof(T), out + placed * sizeof(T));
        placed += count_bits(lanes);
      }
    } else {
      for (; bits && placed < limit; bits &= bits - 1) {
        store(out + placed++ * sizeof(T), load<T>(from + __builtin_ctzll(bits) * sizeof(T)));
      }
    }
  }
  return placed;
}

template <class T>
void compact_all(const CompactCall& call) {
  auto* out = reinterpret_cast<uint8_t*>(call.out);
  const Plan plan = make_plan(call.x.size, call.x.size * sizeof(T), is_row_mask(call.mask));
  int64_t starts[MAX_TASKS + 1];
  count_starts(call.mask, plan, starts);
  const int64_t filled = least(starts[plan.tasks], call.capacity);
  const bool streaming = filled * int64_t{sizeof(T)} >= tuning.streaming_bytes;

  parallel_for(plan, [&](int task, int64_t begin, int64_t end) {
    int64_t placed = least(starts[task], filled);
    const int64_t limit = least(starts[task + 1], filled);
    const auto visit = [&](const uint8_t* x, const MaskRun& run, uint8_t*) {
      if (run.bytes) {
        placed = compact_run<T>(x, run.bytes, run.length, out, placed, limit);
      } else if (run.value) {
        const int64_t count = least(run.length, limit - placed);
        copy_bytes(x, out + placed * sizeof(T), count * sizeof(T), streaming);
        placed += count;
      }
    };
    if (placed < limit) walk_masked(call.x, call.mask, call.x, begin, end, visit);
  });

  const int64_t spare = call.capacity - filled;
  parallel_for(make_plan(spare, spare * sizeof(T)), [&](int, int64_t begin, int64_t end) {
    memset(out + (filled + begin) * sizeof(T), 0, (end - begin) * sizeof(T));
  });
}

}  // namespace

int64_t masked_scatter(const ScatterCall& call) {
  return with_width(call.out.itemsize,
                    [&](auto width) { return scatter_all<decltype(width)>(call); });
}

void masked_compact(const CompactCall& call) {
  with_width(call.x.itemsize, [&](auto width) { compact_all<decltype(width)>(call); });
}

}  // namespace ascot::ASCOT_ISA
