#include "reference/model/unpooled.h"

#include <cmath>
#include <map>

#include "graph/analysis/shapes.h"

namespace opsmith::reference {

std::optional<std::string> tensor_pooled_for(const graph::Model& model, const std::string& output) {
  const std::optional<graph::NodeIndex> last = model.producer(output);
  if (!last || qualified_type(model.nodes()[*last]) != "MaxUnpool") return std::nullopt;
  const std::optional<graph::NodeIndex> first = model.producer(model.nodes()[*last].inputs.at(1));
  if (!first || qualified_type(model.nodes()[*first]) != "MaxPool") return std::nullopt;
  const graph::Node& pool = model.nodes()[*first];
  const auto strides = pool.attributes.find("strides");
  if (strides == pool.attributes.end() || strides->second != pool.attributes.at("kernel_shape") ||
      graph::static_type(model, pool.inputs.front()) != graph::static_type(model, output))
    return std::nullopt;
  return pool.inputs.front();
}

Tensor in_original_places(const graph::Model& model, const std::string& output, const Tensor& actual,
                          const Tensor& expected, const Tensor& pooled) {
  // Two roundings to bfloat16.
  constexpr double kNearMaximum = 0x1p-7;
  const graph::Node& unpool = model.nodes()[model.producer(output).value()];
  const graph::Node& pool = model.nodes()[model.producer(unpool.inputs[1]).value()];
  const auto& window = std::get<Shape>(pool.attributes.at("kernel_shape"));
  const Shape& shape = expected.type.shape;
  const auto corner_of = [&](std::int64_t place) {
    std::int64_t pitch = 1;
    for (std::size_t axis = window.size(); axis-- > 0; pitch *= shape[axis + 2])
      place -= place / pitch % shape[axis + 2] % window[axis] * pitch;
    return place;
  };
  std::vector<double> got = to_doubles(actual);
  const std::vector<double> wanted = to_doubles(expected);
  const std::vector<double> rivals = to_doubles(pooled);
  std::map<std::int64_t, std::int64_t> vacated;
  for (std::int64_t place = 0; place < std::ssize(got); ++place) {
    if (got[place] == 0 && wanted[place] != 0) vacated[corner_of(place)] = place;
  }
  for (std::int64_t place = 0; place < std::ssize(got); ++place) {
    if (got[place] == 0 || wanted[place] != 0) continue;
    const auto own = vacated.find(corner_of(place));
    if (own != vacated.end() &&
        std::abs(rivals[own->second] - rivals[place]) <= kNearMaximum * std::abs(rivals[place]))
      std::swap(got[own->second], got[place]);
  }
  return make_tensor(actual.type, got);
}

}  // namespace opsmith::reference
