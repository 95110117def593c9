#include <algorithm>

#include "aie/plan/operand.h"
#include "fuzz/targets.h"

namespace opsmith::fuzz {

/// The input is the two sides of a layout, with ">" between them.
void layout(std::string_view input) {
  const std::size_t arrow = std::min(input.find('>'), input.size());
  const std::string_view ddr_side = input.substr(std::min(arrow + 1, input.size()));
  aie::Layout read;
  if (!is_accepted([&] { read = aie::parse_layout(input.substr(0, arrow), ddr_side, "input"); })) return;

  TensorType type{DType::UInt8, {3, 2, 5}};
  type.shape.resize(read.axes.size(), 1);
  const aie::Operand operand = aie::make_operand(type, /*converts_to_bf16=*/true, /*auto_pad=*/true, read);
  Tensor model = zeros(type);
  std::ranges::generate(model.bytes, [next = 0]() mutable { return static_cast<std::byte>(++next); });
  Tensor ddr = zeros({DType::UInt8, operand.padded_shape});
  Tensor back = zeros(type);
  aie::to_ddr_order(operand, model.bytes, ddr.bytes);
  aie::from_ddr_order(operand, 1, ddr.bytes, back.bytes);
  require(back == model, "a layout gives each element a place of its own");
}

}  // namespace opsmith::fuzz
