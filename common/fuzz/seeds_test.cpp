#include <catch2/catch_test_macros.hpp>
#include <map>

#include "base/files.h"
#include "fuzz/targets.h"

namespace opsmith::fuzz {
namespace {

TEST_CASE("every seed and past finding passes its fuzz target", "[fuzz]") {
  const std::map<std::string, void (*)(std::string_view)> targets{
      {"formula", formula}, {"layout", layout},       {"log", log},  {"npy", npy}, {"pdll", pdll},
      {"plan", plan},       {"selection", selection}, {"wire", wire}};
  for (const auto& [name, target] : targets) {
    for (const fs::directory_entry& seed : fs::directory_iterator("seeds/" + name)) {
      INFO(seed.path());
      CHECK_NOTHROW(target(read_file(seed.path())));
    }
  }
}

}  // namespace
}  // namespace opsmith::fuzz
