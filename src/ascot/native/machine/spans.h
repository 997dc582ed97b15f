// A map from byte ranges to numbers, whose size follows the ranges and not the bytes.
#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <limits>
#include <vector>

namespace ascot::machine {

// Disjoint ranges, each with a value other than 0. Neighbours of equal value are merged.
class Spans {
 public:
  Spans() : lows_{kLowest}, leaves_{&store_.emplace_back()} {}
  Spans(const Spans&) = delete;

  size_t size() const { return size_; }

  // Calls `visit(start, end, value)` for each stretch of [start, end) that has a value.
  template <class Visit>
  void ForEach(int64_t start, int64_t end, Visit visit) {
    for (; start < end; start = high_) {
      const Leaf& leaf = Seek(start);
      for (size_t i = at_; i < leaf.size() && leaf[i].start < end; ++i) {
        visit(std::max(leaf[i].start, start), std::min(leaf[i].end(), end), leaf[i].value);
      }
    }
  }

  // Gives each stretch of [start, end) the value `change(start, end, value)`. It is given 0
  // where there is none, and must keep a value where there is one.
  template <class Change>
  void Update(int64_t start, int64_t end, Change change) {
    for (int64_t stop; start < end; start = stop) {
      Leaf& leaf = Seek(start);
      stop = std::min(end, high_);
      if (at_ < leaf.size() && leaf[at_].start == start && leaf[at_].end() == stop) {
        Replace(leaf, change(start, stop, leaf[at_].value));
        continue;
      }
      UpdateLeaf(leaf, start, stop, change);
      if (leaf.size() > kLeafSpans) Split();
    }
  }

  // Calls `visit(value)` with a reference to every value.
  template <class Visit>
  void ForEachValue(Visit visit) {
    for (Leaf& leaf : store_) {
      for (Span& span : leaf) visit(span.value);
    }
  }

 private:
  struct Span {
    int64_t end() const { return start + length; }
    // Says whether `next` can become part of this span.
    bool Joins(const Span& next) const {
      return value == next.value && end() == next.start && (length | next.length) >> 31 == 0;
    }
    int64_t start;
    uint32_t length, value;
  };
  // A leaf holds the spans from its low address to the next leaf's, so an insertion moves only a
  // few.
  using Leaf = std::vector<Span>;
  static constexpr size_t kLeafSpans = 63;
  static constexpr int64_t kLowest = std::numeric_limits<int64_t>::min();
  static constexpr int64_t kHighest = std::numeric_limits<int64_t>::max();

  // Moves to the first span that ends after `address`. Most accesses follow the one before.
  Leaf& Seek(int64_t address) {
    if (address < low_ || address >= high_) {
      leaf_ = 0;
      for (size_t count = lows_.size(); count > 1; count -= count / 2) {
        leaf_ += lows_[leaf_ + count / 2] <= address ? count / 2 : 0;
      }
      low_ = lows_[leaf_];
      high_ = leaf_ + 1 < lows_.size() ? lows_[leaf_ + 1] : kHighest;
      at_ = 0;
      // The search below would wait for these lines one after another.
      const Leaf& found = *leaves_[leaf_];
      for (size_t i = 0; i < found.size(); i += 4) __builtin_prefetch(&found[i]);
    }
    Leaf& leaf = *leaves_[leaf_];
    const size_t size = leaf.size();
    if (at_ <= size && (at_ == 0 || leaf[at_ - 1].end() <= address)) {
      for (const size_t last = at_ + 3; at_ < last; ++at_) {
        if (at_ == size || leaf[at_].end() > address) return leaf;
      }
    }
    // This search has no branch to mispredict, which matters for scattered scalars.
    at_ = 0;
    for (size_t count = size; count > 1; count -= count / 2) {
      at_ += leaf[at_ + count / 2 - 1].end() <= address ? count / 2 : 0;
    }
    at_ += size && leaf[at_].end() <= address;
    return leaf;
  }

  // Changes the value of the span that `Seek` found, as most accesses in a loop do.
  void Replace(Leaf& leaf, uint32_t value) {
    leaf[at_].value = value;
    const auto join_next = [&] {
      if (at_ + 1 == leaf.size() || !leaf[at_].Joins(leaf[at_ + 1])) return;
      leaf[at_].length += leaf[at_ + 1].length;
      leaf.erase(leaf.begin() + at_ + 1);
      --size_;
    };
    join_next();
    if (at_ && leaf[at_ - 1].value == value && leaf[at_ - 1].end() == leaf[at_].start)
      --at_, join_next();
  }

  template <class Change>
  void UpdateLeaf(Leaf& leaf, int64_t start, int64_t end, Change& change) {
    size_t first = at_, last = at_;
    pieces_.clear();
    const auto add = [this](int64_t from, int64_t to, uint32_t value) {
      if (from >= to || !value) return;
      const Span piece{from, static_cast<uint32_t>(to - from), value};
      if (!pieces_.empty() && pieces_.back().Joins(piece)) {
        pieces_.back().length += piece.length;
      } else {
        pieces_.push_back(piece);
      }
    };
    for (; last < leaf.size() && leaf[last].start < end; ++last) {
      const Span span = leaf[last];
      add(span.start, last == first ? start : span.start, span.value);
      if (start < span.start) add(start, span.start, change(start, span.start, 0));
      const int64_t from = std::max(start, span.start);
      start = std::min(end, span.end());
      add(from, start, change(from, start, span.value));
      add(start, span.end(), span.value);
    }
    if (start < end) add(start, end, change(start, end, 0));
    if (!pieces_.empty()) {
      if (last < leaf.size() && pieces_.back().Joins(leaf[last])) {
        pieces_.back().length += leaf[last++].length;
      }
      if (first && leaf[first - 1].Joins(pieces_[0])) {
        pieces_[0].start = leaf[--first].start;
        pieces_[0].length += leaf[first].length;
      }
    }
    const size_t replaced = last - first, count = pieces_.size();
    if (count > replaced) leaf.insert(leaf.begin() + last, count - replaced, Span{});
    if (count < replaced) leaf.erase(leaf.begin() + first + count, leaf.begin() + last);
    for (size_t i = 0; i < count; ++i) leaf[first + i] = pieces_[i];
    size_ += count - replaced;
    at_ = first;
  }

  void Split() {
    Leaf& leaf = *leaves_[leaf_];
    const auto middle = leaf.begin() + leaf.size() / 2;
    high_ = middle->start;
    lows_.insert(lows_.begin() + leaf_ + 1, high_);
    leaves_.insert(leaves_.begin() + leaf_ + 1, &store_.emplace_back(middle, leaf.end()));
    leaf = Leaf(leaf.begin(), middle);
  }

  std::deque<Leaf> store_;
  std::vector<int64_t> lows_;
  std::vector<Leaf*> leaves_;
  size_t leaf_ = 0;  // covers [low_, high_)
  int64_t low_ = kLowest, high_ = kHighest;
  size_t at_ = 0, size_ = 0;
  Leaf pieces_;
};

}  // namespace ascot::machine
