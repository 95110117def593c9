// The Ascend part of an operator's design.md.

#include <algorithm>
#include <nlohmann/json.hpp>

#include "ascend/emit/emit.h"
#include "ascend/emit/families.h"
#include "ascend/emit/names.h"
#include "ascend/host/platform.h"
#include "ascend/oplib/oplib_budget.h"
#include "base/text.h"
#include "templates/render.h"

namespace opsmith::ascend {
namespace {

std::string table_row(const Lines& cells) {
  return sformat("| {} |", join(cells, " | "));
}

Lines ub_table(const Kernel& kernel, const std::vector<DType>& types) {
  const auto row = [&](Lines cells, auto cell_for) {
    for (const DType type : types) cells.push_back(sformat("{}", cell_for(size_of(type))));
    return table_row(cells);
  };
  Lines header{"Buffer", "Position", "Copies"};
  for (const DType type : types) header.emplace_back(name_of(type));
  Lines table{table_row(header), table_row(Lines(header.size(), "---"))};
  for (const UbBuffers& buffers : kernel.buffers) {
    table.push_back(
        row({buffers.name, buffers.position, sformat("{}", buffers.count)}, [&](std::int64_t float_bytes) {
          return buffers.count * (buffers.dtype ? size_of(*buffers.dtype) : float_bytes);
        }));
  }
  const Coefficient coefficient = coefficient_of(kernel);
  const auto total = [&](std::int64_t float_bytes) {
    return coefficient.floats * float_bytes + coefficient.bytes;
  };
  table.push_back(row({"**`bufferCoefficient`**", "", ""}, total));
  table.push_back(row({"`tileLength`", "", ""}, [&](std::int64_t float_bytes) {
    const Platform platform;
    return oplib::Budget{platform.vector_cores, platform.ub_bytes, total(float_bytes), kernel.fixed_bytes}
        .TileLength();
  }));
  return table;
}

}  // namespace

std::string describe_design(const std::string& name, const ir::Formula& formula) {
  const Source source = source_of(formula, name);
  const Kernel kernel = kernel_of(source);
  // The declarations end at an empty line.
  const auto gap = kernel.further_loops > 0 ? kernel.body.end() : std::ranges::find(kernel.body, "");
  return render(
      "ascend/design.md",
      {{"op_type", op_type_of(name)},
       {"family", kernel.family},
       {"calls", Lines(gap == kernel.body.end() ? kernel.body.begin() : gap + 1, kernel.body.end())},
       {"further_loops", kernel.further_loops},
       {"platform", describe(Platform{})},
       {"fixed_bytes", kernel.fixed_bytes},
       {"table", ub_table(kernel, float_types(source))}});
}

}  // namespace opsmith::ascend
