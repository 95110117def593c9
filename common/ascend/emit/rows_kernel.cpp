// Elementwise and row operators. A reduction is a pass over its row, and a last pass gives the results.

#include <algorithm>
#include <cmath>
#include <set>

#include "ascend/emit/kernel.h"
#include "ascend/emit/maths.h"
#include "ascend/emit/rows_tiling.h"
#include "ascend/emit/shapes.h"
#include "base/text.h"
#include "ir/simplify.h"

namespace opsmith::ascend {
namespace {

/// One position has at most this many queue buffers.
constexpr std::size_t kMostQueueBuffers = 8;

/// An input, or a view of one.
struct Leaf {
  ir::ValueId value = 0;
  Argument argument;
  /// It starts the names of its queue and its tensor.
  std::string name;
};

Extent whole_tile() {
  return {"tile.Length()", "tile"};
}

class RowsWriter {
 public:
  explicit RowsWriter(const Source& source) : source_(source), formula_(source.formula) {
    for (const ir::ValueId result : formula_.results) results_.push_back(viewed(formula_, result));
    // A result is a tensor, even if it is a constant.
    if (std::ranges::any_of(results_,
                            [&](ir::ValueId id) { return shape_expression(formula_, id) == "Shape{}"; }))
      throw source.refusal("a constant result");
    for (const ir::ValueId id : results_) roots_.push_back(lanes_of(id).id);
    if (std::ranges::none_of(results_, [&](ir::ValueId id) { return needs_all_leaves(id); }))
      throw source.refusal("several outputs, unless one of them depends on all inputs");
    if (std::max(leaves_.size(), results_.size()) > kMostQueueBuffers)
      throw source.refusal(sformat("more than {} inputs or outputs", kMostQueueBuffers));
  }

  Kernel kernel() {
    Kernel kernel{.family = axes_.empty() ? "elementwise" : "row", .kernel_headers = {"oplib_rows.h"}};
    set_rows_tiling(kernel, leaves_.size() + results_.size());
    for (const ir::ValueId result : formula_.results)
      kernel.output_shapes.push_back(shape_expression(formula_, result));
    kernel.planning = planning();

    const Lines work = axes_.empty() ? elementwise_loop() : row_loop();
    Lines tensors;
    std::size_t number = 0;
    const auto declare = [&](const char* kind, const Argument& argument, const std::string& name,
                             std::size_t queues) {
      const int buffers = 2 * queues <= kMostQueueBuffers ? 2 : 1;
      kernel.body.push_back(operand_declaration(kind, argument, name, number++, buffers));
      kernel.buffers.push_back(
          queue_of(argument, std::string_view(kind) == "Input" ? "VECIN" : "VECOUT", buffers));
    };
    for (const Leaf& leaf : leaves_) {
      declare("Input", leaf.argument, leaf.name, leaves_.size());
      tensors.push_back(leaf.name + "Tile");
    }
    for (const Argument& output : source_.outputs) declare("Output", output, output.name, results_.size());
    append(kernel.body, declare_floats(tensors, writer_, "tiling.rows.tileLength", kernel));
    if (!axes_.empty()) {
      kernel.kernel_headers.insert(kernel.kernel_headers.begin(), "oplib_reductions.h");
      kernel.body.emplace_back("const oplib::Reducer reducer(pipe, work);");
      kernel.fixed_bytes = 32;
    }
    kernel.body.emplace_back();
    append(kernel.body, work);
    return kernel;
  }

 private:
  [[nodiscard]] bool needs_all_leaves(ir::ValueId id) const {
    const std::vector<ir::ValueId> needed = ir::values_needed(formula_, {id});
    return std::ranges::all_of(
        leaves_, [&](const Leaf& each) { return std::ranges::binary_search(needed, each.value); });
  }

  Lanes lanes_of(ir::ValueId id) {
    if (!lanes_.contains(id)) lanes_.emplace(id, translated(id));
    return lanes_.at(id);
  }

  Lanes translated(ir::ValueId id) {
    using Kind = ir::Value::Kind;
    const ir::Value& value = source_.at(id);
    if (value.kind == Kind::Input || value.kind == Kind::Map) return leaf(id);
    if (const auto mean = ir::subtracted_mean(formula_, id)) {
      const Lanes count = lanes_of(mean->count);
      const Lanes terms = lanes_of(mean->terms);
      return less_mean(lanes_of(value.arguments.front()), terms, count);
    }
    std::vector<Lanes> arguments;
    for (const ir::ValueId argument : value.arguments) arguments.push_back(lanes_of(argument));
    if (value.axes.empty()) return applied(source_, value, arguments, program_);

    if (!axes_.empty() && axes_ != value.axes)
      throw source_.refusal("reductions over different axes in one operator");
    axes_ = value.axes;
    reduced_shapes_.insert(shape_expression(formula_, value.arguments.front()));
    if (value.kind == Kind::Position) {
      counts_places_ = true;
      return add_value(program_, {.kind = LaneValue::Kind::Position});
    }
    if (value.primitive == "count") {
      needs_count_ = true;
      return add_value(program_, {.name = "rowLength"});
    }
    if (!is_float(value.dtype) && value.dtype != DType::Bool && !counts_places_)
      throw source_.refusal("a reduction of integers");
    return apply_reduction(value.primitive, arguments.front());
  }

  Lanes leaf(ir::ValueId id) {
    const ir::Value& input = source_.at(viewed(formula_, id));
    if (input.kind != ir::Value::Kind::Input) throw source_.refusal("a reshape of an intermediate result");
    const Argument& argument = source_.inputs[input.input];
    const bool is_second =
        std::ranges::any_of(leaves_, [&](const Leaf& each) { return each.name == argument.name; });
    leaves_.push_back(
        {id, argument, is_second ? sformat("{}View{}", argument.name, leaves_.size()) : argument.name});
    return add_value(program_, {.kind = LaneValue::Kind::Given, .name = leaves_.back().name + "Tile"});
  }

  [[nodiscard]] Lines planning() const {
    Lines tensors;
    std::vector<Argument> arguments = source_.outputs;
    for (const Leaf& each : leaves_) {
      tensors.push_back(shape_expression(formula_, each.value));
      arguments.push_back(each.argument);
    }
    for (const ir::ValueId result : results_) tensors.push_back(shape_expression(formula_, result));
    Lines lines = tensor_shapes(tensors);
    if (results_.size() > 1) lines.emplace_back("RequireAllOrNoneEmpty(OutputShapes(inputs));");
    if (axes_.empty()) {
      lines.emplace_back(
          "plan.blockDim = TileElements(tensors, budget, plan.tiling.rows, plan.tiling.strides);");
      return lines;
    }
    lines.emplace_back("const Shape space = Broadcast(tensors);");
    for (const std::string& shape : reduced_shapes_)
      lines.push_back(sformat("RequireWholeRows({}, space, {});", shape, list_of(axes_)));
    append(lines, tile_rows(axes_, arguments));
    if (counts_places_) lines.emplace_back("RequireCountable(plan.tiling.rows);");
    return lines;
  }

  /// The values of this kind that `roots` need, in order, without looking past reductions.
  [[nodiscard]] std::set<LaneId> found_in(const std::vector<LaneId>& roots, LaneValue::Kind kind) const {
    std::set<LaneId> found;
    for (std::set<LaneId> pending(roots.begin(), roots.end()); !pending.empty();) {
      const LaneId id = pending.extract(std::prev(pending.end())).value();
      const LaneValue& value = program_.values[id];
      if (value.kind == kind) found.insert(id);
      if (value.kind == LaneValue::Kind::Call) pending.insert(value.arguments.begin(), value.arguments.end());
    }
    return found;
  }

  /// All copies are started before the first is waited for.
  static Lines loads_of(const Lines& tensors) {
    Lines copies;
    Lines widenings;
    for (const std::string& tensor : tensors) {
      const std::string name = tensor.substr(0, tensor.rfind("Tile"));
      copies.push_back(sformat("{}In.CopyIn(tile);", name));
      widenings.push_back(sformat("{}In.Widen({}, work, tile);", name, tensor));
    }
    append(copies, widenings);
    return copies;
  }

  /// Brings the tile's inputs. Those of an earlier pass are still there if the row is one tile.
  Lines loads_for(const std::vector<LaneId>& roots) {
    Lines fresh;
    Lines kept;
    for (const LaneId id : found_in(roots, LaneValue::Kind::Given))
      (loaded_.insert(id).second ? fresh : kept).push_back(program_.values[id].name);
    Lines lines = kept.empty() ? Lines{} : braced("if (!tiles.IsOneTile())", loads_of(kept));
    append(lines, loads_of(fresh));
    return lines;
  }

  void store(std::size_t output, const Extent& extent, const std::string& tile, Lines& lines) {
    const std::string& name = source_.outputs[output].name;
    const std::string result = writer_.compute(roots_[output], extent, lines);
    append(lines, {sformat("{}Out.Narrow({}, work, {});", name, result, tile),
                   sformat("{}Out.CopyOut({});", name, tile)});
  }

  /// The pass that gives these outputs.
  void add_last_pass(const std::vector<std::size_t>& outputs, Lines& lines) {
    std::vector<LaneId> roots;
    for (const std::size_t output : outputs) roots.push_back(roots_[output]);
    for (const LaneId root : roots) writer_.define_scalars(root, lines);
    Lines body = loads_for(roots);
    for (const std::size_t output : outputs) store(output, whole_tile(), "tile", body);
    append(lines, loop_over_tiles("tiles", body));
  }

  Lines elementwise_loop() {
    Lines lines{"const oplib::TileWalk tiles = oplib::OwnTiles(tiling.rows);"};
    std::vector<std::size_t> outputs;
    while (outputs.size() < results_.size()) outputs.push_back(outputs.size());
    add_last_pass(outputs, lines);
    return lines;
  }

  /// Adds the passes of the reductions that `root` needs, after those that they need.
  void add_reductions(LaneId root, Lines& lines) {
    static const std::map<std::string, float> starts{
        {"Max", -INFINITY}, {"Min", INFINITY}, {"Product", 1}, {"Sum", 0}};
    for (const LaneId id : found_in({root}, LaneValue::Kind::Reduction)) {
      if (!reduced_.insert(id).second) continue;
      const LaneValue reduction = program_.values[id];
      const LaneId operand = reduction.arguments.front();
      add_reductions(operand, lines);
      for (const LaneId argument : reduction.arguments) writer_.define_scalars(argument, lines);
      Lines body = loads_for({operand});
      const std::string values = writer_.compute(operand, whole_tile(), body, /*spoiled=*/true);
      const std::string name = writer_.name_scalar(id, "row" + reduction.name);
      body.push_back(sformat("{0} = reducer.{1}({0}, {2}, tile.count);", name, reduction.name, values));
      if (reduction.arguments.size() > 1) {
        const std::string logarithms = writer_.compute(reduction.arguments[1], whole_tile(), body, true);
        body.push_back(sformat("{0} = reducer.TimesExpOfSum({0}, {1}, tile.count);", name, logarithms));
      }
      lines.push_back(sformat("float {} = {};", name, float_literal(starts.at(reduction.name))));
      append(lines, loop_over_tiles("tiles", body));
    }
  }

  Lines row_loop() {
    Lines body{"const oplib::TileWalk tiles = oplib::TilesOfRow(tiling.rows, row);"};
    for (const LaneId root : roots_) add_reductions(root, body);
    std::vector<std::size_t> whole_rows;
    for (std::size_t output = 0; output < roots_.size(); ++output) {
      if (program_.values[roots_[output]].is_uniform) {
        store(output, one_vector(), "oplib::StartOfRow(tiling.rows, row)", body);
      } else {
        whole_rows.push_back(output);
      }
    }
    if (!whole_rows.empty()) add_last_pass(whole_rows, body);

    Lines lines;
    if (needs_count_)
      lines.emplace_back(
          "const auto rowLength = static_cast<float>(tiling.rows.segments * tiling.rows.columns);");
    append(lines, loop_over_rows(body));
    return lines;
  }

  const Source& source_;
  const ir::Formula& formula_;
  /// Behind their views.
  std::vector<ir::ValueId> results_;
  LaneProgram program_;
  StatementWriter writer_{program_};
  std::map<ir::ValueId, Lanes> lanes_;
  std::vector<LaneId> roots_;
  std::vector<Leaf> leaves_;
  ir::Axes axes_;
  std::set<std::string> reduced_shapes_;
  bool counts_places_ = false;
  bool needs_count_ = false;
  std::set<LaneId> loaded_;
  std::set<LaneId> reduced_;
};

}  // namespace

Kernel rows_kernel(const Source& source) {
  return RowsWriter(source).kernel();
}

}  // namespace opsmith::ascend
