#include "base/yaml_load.h"

#include <yaml-cpp/eventhandler.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "base/escapes.h"
#include "base/json_file.h"

namespace opsmith {
namespace {

/// A few lines of aliases can stand for billions of values.
constexpr Limit kYamlValues{"values, with each alias written out", 1'000'000,
                            "shorten the file's lists, or use fewer aliases within aliases"};

/// Throws at the first value or level past a limit, and builds nothing.
class YamlGauge final : public YAML::EventHandler {
 public:
  explicit YamlGauge(const std::string& where) : where_(where) {}

  void OnDocumentStart(const YAML::Mark& /*mark*/) override { anchored_.clear(); }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& /*mark*/, YAML::anchor_t anchor) override { add(anchor, {}); }
  void OnScalar(const YAML::Mark& /*mark*/, const std::string& /*tag*/, YAML::anchor_t anchor,
                const std::string& /*value*/) override {
    add(anchor, {});
  }
  void OnAlias(const YAML::Mark& /*mark*/, YAML::anchor_t anchor) override {
    // An anchor that is still open names a list that holds itself, and so nests without end.
    const auto found = anchored_.find(anchor);
    add(YAML::NullAnchor, found != anchored_.end() ? found->second : Extent{.levels = kNestingLevels.most});
  }
  void OnSequenceStart(const YAML::Mark& /*mark*/, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(anchor);
  }
  void OnMapStart(const YAML::Mark& /*mark*/, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(anchor);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct Extent {
    std::int64_t values = 1;
    std::int64_t levels = 0;
  };
  struct Collection {
    YAML::anchor_t anchor;
    Extent extent;
  };

  void count(Extent extent) {
    require_within(kYamlValues, values_ += extent.values, where_);
    require_within(kNestingLevels, std::ssize(open_) + extent.levels, where_);
  }

  void record(YAML::anchor_t anchor, Extent extent) {
    if (anchor != YAML::NullAnchor) anchored_[anchor] = extent;
    if (open_.empty()) return;
    Extent& outer = open_.back().extent;
    outer = {outer.values + extent.values, std::max(outer.levels, extent.levels + 1)};
  }

  void add(YAML::anchor_t anchor, Extent extent) {
    count(extent);
    record(anchor, extent);
  }

  void open(YAML::anchor_t anchor) {
    count({.levels = 1});
    open_.push_back({anchor, {.levels = 1}});
  }

  void close() {
    const Collection whole = open_.back();
    open_.pop_back();
    record(whole.anchor, whole.extent);
  }

  const std::string& where_;
  std::int64_t values_ = 0;
  std::vector<Collection> open_;
  std::map<YAML::anchor_t, Extent> anchored_;
};

void require_modest_yaml(const std::string& text, const std::string& where) {
  std::istringstream stream(text);
  YAML::Parser parser(stream);
  for (YamlGauge gauge(where); parser.HandleNextDocument(gauge);) {
  }
}

}  // namespace

std::vector<YAML::Node> load_yaml(std::string_view text, const std::string& where) try {
  const std::string source(text);
  require_modest_yaml(source, where);
  std::vector<YAML::Node> documents = YAML::LoadAll(source);
  std::vector<YAML::Node> filled;
  std::ranges::remove_copy_if(documents, std::back_inserter(filled), &YAML::Node::IsNull);
  return filled;
} catch (const YAML::ParserException& failure) {
  throw YAML::ParserException(failure.mark, failure.msg + lookalike_note(text));
}

}  // namespace opsmith
