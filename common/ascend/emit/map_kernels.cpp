// The sort, index and pool operators, whose kernels the library has.

#include <algorithm>

#include "ascend/emit/kernel.h"
#include "ascend/emit/rows_tiling.h"
#include "ascend/emit/shapes.h"
#include "ascend/oplib/oplib_index_tiling.h"
#include "ascend/oplib/oplib_pool_tiling.h"
#include "base/text.h"

namespace opsmith::ascend {
namespace {

std::int64_t integer_setting(const ir::Value& map, const std::string& name) {
  return map.settings.contains(name) ? std::get<std::int64_t>(map.settings.at(name)) : 0;
}

Argument input_at(const Source& source, ir::ValueId id, const std::string& family) {
  if (source.at(id).kind != ir::Value::Kind::Input)
    throw source.refusal(sformat("{} fused with the nodes before it", family));
  return source.inputs[source.at(id).input];
}

/// `id` as a function of `given` alone, which the kernel has in the tensor `name`.
LaneId function_of(const Source& source, ir::ValueId given, const std::string& name, ir::ValueId id,
                   LaneProgram& program) {
  std::map<ir::ValueId, Lanes> lanes{
      {given, add_value(program, {.kind = LaneValue::Kind::Given, .name = name})}};
  for (const ir::ValueId each : ir::values_needed(source.formula, {id}, {given})) {
    const ir::Value& value = source.at(each);
    if (each == given) continue;
    if (value.kind != ir::Value::Kind::Apply && value.kind != ir::Value::Kind::Constant)
      throw source.refusal("a pool fused with nodes that read other tensors");
    std::vector<Lanes> arguments;
    for (const ir::ValueId argument : value.arguments) arguments.push_back(lanes.at(argument));
    lanes.emplace(each, applied(source, value, arguments, program));
  }
  return lanes.at(id).id;
}

Lines window_of(const ir::Value& pool) {
  const std::size_t axes = std::get<ir::Axes>(pool.settings.at("kernel")).size();
  Lines lines{"Window window;"};
  for (const auto& [name, count, plain] :
       {std::tuple{"kernel", axes, 1}, {"strides", axes, 1}, {"dilations", axes, 1}, {"pads", 2 * axes, 0}}) {
    const bool is_set = pool.settings.contains(name);
    lines.push_back(
        sformat("window.{} = {};", name, list_of(is_set ? pool.settings.at(name) : ir::Axes(count, plain))));
  }
  const std::string automatic =
      pool.settings.contains("auto_pad") ? std::get<std::string>(pool.settings.at("auto_pad")) : "";
  if (automatic.starts_with("SAME"))
    lines.push_back(
        sformat("window.autoPad = AutoPad::Same{};", automatic == "SAME_UPPER" ? "Upper" : "Lower"));
  if (integer_setting(pool, "ceil_mode") != 0) lines.emplace_back("window.ceilMode = true;");
  if (integer_setting(pool, "count_include_pad") != 0) lines.emplace_back("window.countsPads = true;");
  lines.emplace_back("return window;");
  return braced("inline Window PoolWindow()", lines);
}

}  // namespace

Kernel sort_kernel(const Source& source, ir::ValueId top_k) {
  const ir::Value& map = source.at(top_k);
  const ir::ValueId operand = map.arguments.front();
  const Argument input = input_at(source, operand, "TopK");
  if (!is_float(input.dtype)) throw source.refusal("TopK of integers");
  const std::int64_t axis = integer_setting(map, "axis");
  const std::string fixed_k = std::to_string(integer_setting(map, "k"));
  const std::string k = source.attributes.k ? "attributes.k" : fixed_k;
  const std::string kernel_k = source.attributes.k ? "static_cast<int32_t>(tiling.k)" : fixed_k;
  const std::string sign = integer_setting(map, "largest") != 0 ? "1.0f" : "-1.0f";

  Kernel kernel{.family = "sort", .kernel_headers = {"oplib_sort.h"}};
  kernel.buffers = {queue_of(input, "VECIN")};
  const std::string space = shape_expression(source.formula, operand);
  TiledSpace tiled{.tensors = {{input, input.name, space}}};
  kernel.body = {tiled.declaration("Input", 0, 2)};
  Lines stores;
  for (std::size_t number = 0; number < source.outputs.size(); ++number) {
    const Argument& output = source.outputs[number];
    const ir::Value& result = source.at(source.formula.results[number]);
    const bool has_values =
        result.primitive == "take_along" && result.arguments == std::vector{operand, top_k};
    const bool has_places =
        result.primitive == "cast" && result.arguments == std::vector{top_k} && result.dtype == DType::Int64;
    if (!has_values && !has_places) throw source.refusal("TopK fused with the nodes after it");
    kernel.output_shapes.push_back(sformat("WithExtent({}, {}, {})", space, axis, k));
    tiled.tensors.push_back({output, output.name, kernel.output_shapes.back()});
    kernel.body.push_back(tiled.declaration("Output", 1 + number, 2));
    kernel.buffers.push_back(queue_of(output, "VECOUT"));
    append(stores, {has_values ? sformat("ranking.TakeValues(values, {}, tile);", sign)
                               : "ranking.TakePlaces(values, tile);",
                    sformat("{}Out.Narrow(values, work, tile);", output.name),
                    sformat("{}Out.CopyOut(tile);", output.name)});
  }

  tiled.add_to(kernel);
  append(kernel.planning,
         {sformat("const Shape space = {};", space),
          sformat("Require(space[Place(space, {})] >= {}, Text(space) + \" has fewer than k values\");", axis,
                  k)});
  kernel.planning.push_back(sformat("plan.blockDim = {};", tiled.tile_rows("space", {axis}, "budget")));
  append(kernel.planning,
         {"RequireCountable(plan.tiling.rows);", sformat("RequireRoomToSort(plan.tiling.rows, {});", k)});

  const LaneProgram no_maths;
  append(kernel.body,
         declare_floats({"values"}, StatementWriter(no_maths), "tiling.rows.tileLength", kernel));
  kernel.buffers.push_back(
      {"ranking: values, places, and two lists of records", "VECCALC", 6, DType::Float32});
  append(kernel.body, {sformat("oplib::Ranking ranking(pipe, tileLength, {});", kernel_k), ""});
  Lines row{"ranking.Clear();", "const oplib::TileWalk tiles = oplib::TilesOfRow(tiling.rows, row);"};
  append(row, loop_over_tiles("tiles", {sformat("{}In.CopyIn(tile);", input.name),
                                        sformat("{}In.Widen(values, work, tile);", input.name),
                                        sformat("ranking.Add(values, {}, tile);", sign)}));
  append(row, {"ranking.Sort();",
               sformat("const oplib::TileWalk best(tiling.rows, row, row + 1, 0, {});", kernel_k)});
  append(row, loop_over_tiles("best", stores));
  append(kernel.body, loop_over_rows(row));
  return kernel;
}

Kernel index_kernel(const Source& source, ir::ValueId take) {
  const ir::Value& map = source.at(take);
  const bool takes_slices = map.primitive == "take";
  const std::string name = takes_slices ? "Gather" : "GatherElements";
  if (source.formula.results != std::vector{take})
    throw source.refusal(name + " fused with the nodes after it");
  const Argument data = input_at(source, map.arguments[0], name);
  const Argument indices = input_at(source, map.arguments[1], name);
  const Argument& result = source.outputs.front();
  const std::string index_shape = shape_expression(source.formula, map.arguments[1]);
  const std::string operands = sformat("{}, {}, {}", shape_expression(source.formula, map.arguments[0]),
                                       index_shape, integer_setting(map, "axis"));
  return {.family = "index",
          .library = "index",
          .kernel_headers = {"oplib_index.h"},
          .members = {"oplib::IndexTiling index;"},
          .tiling_words = sizeof(oplib::IndexTiling) / sizeof(std::int64_t),
          .output_shapes = {takes_slices ? sformat("Gathered({})", operands) : index_shape},
          .planning = {sformat("plan.blockDim = Tile{}({}, budget, plan.tiling.index);", name, operands)},
          .buffers = {queue_of(data, "VECIN"), queue_of(indices, "VECIN", 1), queue_of(result, "VECOUT")},
          .body = {sformat("oplib::Picker<{}, {}> picker(pipe, {}Gm, {}Gm, {}Gm, tiling.index);", data.type(),
                           indices.type(), data.name, indices.name, result.name),
                   "picker.Process();"}};
}

Kernel pool_kernel(const Source& source, ir::ValueId pool) {
  const ir::Value& map = source.at(pool);
  if (std::get<ir::Axes>(map.settings.at("kernel")).size() > oplib::kPoolAxes)
    throw source.refusal("a pool over more than three axes");
  if (source.inputs.size() > 1 || source.outputs.size() > 1)
    throw source.refusal("a pool fused with nodes that read other tensors");
  const Argument& input = source.inputs.front();
  const Argument& result = source.outputs.front();
  if (!is_float(input.dtype) || !is_float(result.dtype)) throw source.refusal("a pool of integers");
  LaneProgram program;
  // Inputs are a formula's first values.
  const LaneId before = function_of(source, 0, "values", map.arguments.front(), program);
  const LaneId after = function_of(source, pool, "folded", source.formula.results.front(), program);

  StatementWriter writer(program);
  Lines work;
  for (const LaneId root : {before, after}) writer.define_scalars(root, work);
  Lines line{"const int32_t loaded = pool.Load(line, values, work);", "if (loaded == 0) continue;"};
  const std::string terms = writer.compute(before, {"loaded", "pool.Loaded()"}, line);
  line.push_back(sformat("pool.Add({}, folded);", terms));
  const bool has_after = pool != source.formula.results.front();
  Lines tile{sformat("{}pool.Start(tile, folded);", has_after ? "const int32_t length = " : "")};
  append(tile, braced("for (int64_t line = 0; line < pool.Lines(); ++line)", line));
  if (map.primitive == "average_pool") tile.emplace_back("pool.DivideByCounts(folded, values);");
  const std::string pooled = writer.compute(after, {"length", "pool.Outputs()"}, tile);
  tile.push_back(sformat("pool.Store({}, work);", pooled));
  append(work, braced("for (int64_t tile = pool.FirstTile(); tile < pool.EndTile(); ++tile)", tile));

  Kernel kernel{.family = "pool",
                .library = "pool",
                .kernel_headers = {"oplib_pool.h"},
                .members = {"oplib::PoolTiling pool;"},
                .tiling_words = sizeof(oplib::PoolTiling) / sizeof(std::int64_t),
                .constants = window_of(map),
                .output_shapes = {"Pooled(inputs[0], PoolWindow())"},
                .planning = {"plan.blockDim = TilePool(inputs[0], PoolWindow(), budget, plan.tiling.pool);"},
                .buffers = {queue_of(input, "VECIN"),
                            queue_of(result, "VECOUT"),
                            {"pool: a line, a tap, and its offsets", "VECCALC", 3, DType::Float32}}};
  kernel.body = {sformat("oplib::Pool<{}, {}, oplib::Fold::{}> pool(pipe, {}Gm, {}Gm, tiling.pool);",
                         input.type(), result.type(), map.primitive == "max_pool" ? "Max" : "Sum", input.name,
                         result.name)};
  append(kernel.body, declare_floats({"values", "folded"}, writer, "tiling.pool.tileLength", kernel));
  kernel.body.emplace_back();
  append(kernel.body, work);
  return kernel;
}

}  // namespace opsmith::ascend
