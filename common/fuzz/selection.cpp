#include "graph/surgery/selection.h"

#include "base/text.h"
#include "fuzz/targets.h"
#include "graph/io/io.h"

namespace opsmith::fuzz {
namespace {

/// Its names hold what the language gives a meaning; two are equal, and one node has none.
constexpr std::string_view kAwkwardModel = R"(
<ir_version: 10, opset_import: ["" : 21]>
g (float[2,4] x) => (float[4,2] y, float[2,4] side) <float scale = {0.5}, int8 zero = {0}> {
  ["/l.0/q"] q = QuantizeLinear (x, scale, zero)
  ["/l.0/dq"] a = DequantizeLinear (q, scale, zero)
  ["a..b"] b = Sigmoid (a)
  ["x, y"] "c:0" = Mul (a, b)
  ["Relu"] d = Tanh ("c:0")
  ["twin"] e = Relu (d)
  ["twin"] side = Neg (b)
  ["^size"] size = Shape (e)
  ["[*]"] f = Reshape (e, size)
  g = Add (f, a)
  ["/l.1/t^"] y = Transpose (g)
  ["unused"] h = Abs (d)
})";

}  // namespace

/// Each line of the input is one word of the command line.
void selection(std::string_view input) {
  static const graph::Model model = graph::parse_model(kAwkwardModel);
  const std::vector<std::string> words = split(input, '\n');
  const graph::Widening widening{.layout = input.size() % 2 == 1, .qdq = input.size() % 4 > 1};
  is_accepted([&] { return graph::select_operators(model, words, widening); });

  std::vector<graph::Region> regions;
  if (!is_accepted([&] { regions = graph::select_regions(model, words, widening); })) return;
  const std::vector<std::vector<std::string>> spelled = graph::selection_words(model, regions);
  for (std::size_t index = 0; index < regions.size(); ++index) {
    const std::vector<graph::Region> again = graph::select_regions(model, spelled[index]);
    require(again.size() == 1 && again.front().nodes == regions[index].nodes, "a region's words select it");
  }
}

}  // namespace opsmith::fuzz
