// Where instructions come from: their names and source lines, as small numbers.
#pragma once

#include <cstdint>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace ascot::machine {

enum class SiteId : uint32_t {};
// The machine's own calls have fixed numbers. Others get theirs from `Origins::Name`.
enum class NameId : uint32_t {
  kNone,
  kGetValue,
  kSetValue,
  kDataCopy,
  kDataCopyPad,
  kReadPastCache,
  kWritePastCache
};

struct Origin {
  Origin() : name_(0), site_(0) {}
  Origin(NameId name, SiteId site)
      : name_(static_cast<uint32_t>(name)), site_(static_cast<uint32_t>(site)) {}
  NameId name() const { return NameId{name_}; }
  SiteId site() const { return SiteId{site_}; }
  uint32_t key() const { return name_ | site_ << kNameBits; }

  static constexpr int kNameBits = 12, kSiteBits = 20;

 private:
  uint32_t name_ : kNameBits, site_ : kSiteBits;
};

// The names and lines of one launch.
class Origins {
 public:
  using Line = std::pair<std::string, int>;

  Origins() {
    for (const char* name : {"", "get_value", "set_value", "data_copy", "data_copy_pad",
                             "read_gm_by_pass_dcache", "write_gm_by_pass_dcache"}) {
      Name(name);
    }
  }

  NameId Name(std::string_view name) {
    if (const auto found = name_ids_.find(name); found != name_ids_.end()) return found->second;
    if (names_.size() >> Origin::kNameBits) throw std::length_error("too many instruction names");
    names_.emplace_back(name);
    return name_ids_[names_.back()] = NameId(names_.size() - 1);
  }

  SiteId Site(const Line& line) {
    if (const auto found = site_ids_.find(line); found != site_ids_.end()) return found->second;
    if (lines_.size() >> Origin::kSiteBits) throw std::length_error("too many source lines");
    lines_.push_back(line);
    return site_ids_[line] = SiteId(lines_.size() - 1);
  }

  // For a compiled kernel. Libraries are never unloaded, so a literal's address identifies it.
  SiteId Site(const char* file, int line) {
    Recent& recent = recent_[(reinterpret_cast<uintptr_t>(file) + line) % kRecent];
    if (recent.file != file || recent.line != line) recent = {file, line, Site({file, line})};
    return recent.id;
  }

  NameId Literal(const char* name) {
    auto& [literal, id] = literals_[reinterpret_cast<uintptr_t>(name) % kRecentNames];
    if (literal != name) id = Name(literal = name);
    return id;
  }

  const std::string& operator[](NameId id) const { return names_[static_cast<size_t>(id)]; }
  const Line& operator[](SiteId id) const { return lines_[static_cast<size_t>(id)]; }

 private:
  struct Recent {
    const char* file;
    int line;
    SiteId id;
  };
  static constexpr size_t kRecent = 512, kRecentNames = 31;

  std::vector<std::string> names_;
  std::vector<Line> lines_;
  std::map<std::string, NameId, std::less<>> name_ids_;
  std::map<Line, SiteId> site_ids_;
  Recent recent_[kRecent] = {};
  std::pair<const char*, NameId> literals_[kRecentNames] = {};
};

}  // namespace ascot::machine
