// Elementwise and row operators. A reduction is a pass over its row, and a last pass gives the results.

#include <algorithm>
#include <cmath>
#include <set>

#include "ascend/emit/families.h"
#include "ascend/emit/maths.h"
#include "ascend/emit/rows_tiling.h"
#include "ascend/emit/shapes.h"
#include "ascend/emit/stores.h"
#include "base/text.h"
#include "ir/simplify.h"

namespace opsmith::ascend {
namespace {

/// One position has at most this many queue buffers.
constexpr std::size_t kMostQueueBuffers = 8;
/// CANN's tiling data has 2,048 B unless an operator asks for more.
constexpr int kMostTilingWords = 256;

Extent whole_tile() {
  return {"tile.Length()", "tile"};
}

/// One loop of a kernel. `number` tells it from the others; the first has none.
class RowsWriter {
 public:
  RowsWriter(const Source& source, const std::vector<Store>& stores, const std::string& number)
      : source_(source), formula_(source.formula), stores_(stores), number_(number) {
    own_.suffix = number;
    whole_.suffix = "Whole" + number;
    for (const Store& store : stores) {
      // A result is a tensor, even if it is a constant.
      if (!is_variable(formula_, store.value)) throw source.refusal("a constant result");
      const ir::Value& behind = source.at(laid_out(formula_, store.value));
      if (behind.kind == ir::Value::Kind::Input && !is_float(behind.dtype) && size_of(behind.dtype) > 2)
        throw source.refusal("an output that only copies a 32-bit or 64-bit integer input");
      roots_.push_back(lanes_of(store.value, own_).id);
    }
    first_output_ = own_.tensors.size();
    if (first_output_ + whole_.tensors.size() > kMostQueueBuffers)
      throw source.refusal(sformat("a result of more than {} inputs or slices", kMostQueueBuffers));
    for (const Store& store : stores)
      add_tensor(own_, source.outputs[store.output], store.view, store.is_dense);
  }

  Kernel kernel() {
    Kernel kernel{.family = axes_.empty() ? "elementwise" : "row", .kernel_headers = {"oplib_rows.h"}};
    const Lines work = axes_.empty() ? elementwise_loop() : row_loop();
    Lines floats;
    for (const TiledSpace* space : {&whole_, &own_}) {
      for (std::size_t number = 0; number < space->tensors.size(); ++number) {
        const bool is_input = space == &whole_ || number < first_output_;
        const std::size_t queues = is_input ? first_output_ + whole_.tensors.size() : stores_.size();
        const int buffers = 2 * queues <= kMostQueueBuffers ? 2 : 1;
        kernel.body.push_back(space->declaration(is_input ? "KeptInput" : "Output", number, buffers));
        kernel.buffers.push_back(
            queue_of(space->tensors[number].argument, is_input ? "VECIN" : "VECOUT", buffers));
        if (is_input) floats.push_back(space->tensors[number].name + "Tile");
      }
    }
    append(kernel.body, declare_floats(floats, writer_, own_.rows() + ".tileLength", kernel));
    if (!axes_.empty()) {
      kernel.kernel_headers.emplace_back("oplib_row_values.h");
      kernel.body.push_back(
          sformat("const oplib::RowReducer reducer(pipe, work, {});", writer_.row_vectors()));
      kernel.fixed_bytes = 32 + 256 * (writer_.row_vectors() + 1);
    }
    kernel.body.emplace_back();
    append(kernel.body, work);
    add_planning(kernel);
    return kernel;
  }

 private:
  /// What reductions read.
  TiledSpace& reduced_space() { return stores_.front().cuts_rows ? whole_ : own_; }
  [[nodiscard]] bool has_wider_rows() const { return !whole_.tensors.empty(); }

  Lanes lanes_of(ir::ValueId id, TiledSpace& space) {
    const std::pair key{id, space.suffix};
    if (!lanes_.contains(key)) lanes_.emplace(key, translated(id, space));
    return lanes_.at(key);
  }

  Lanes translated(ir::ValueId id, TiledSpace& space) {
    using Kind = ir::Value::Kind;
    const ir::Value& value = source_.at(id);
    if (value.kind == Kind::Input || value.kind == Kind::Map) return leaf(id, space);
    if (const auto mean = ir::subtracted_mean(formula_, id)) {
      const Lanes count = lanes_of(mean->count, reduced_space());
      const Lanes terms = lanes_of(mean->terms, reduced_space());
      return less_mean(lanes_of(value.arguments.front(), space), terms, count);
    }
    std::vector<Lanes> arguments;
    for (const ir::ValueId argument : value.arguments)
      arguments.push_back(lanes_of(argument, value.kind == Kind::Reduce ? reduced_space() : space));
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

  Lanes leaf(ir::ValueId id, TiledSpace& space) {
    const ir::Value& input = source_.at(laid_out(formula_, id));
    if (input.primitive == "concat") throw source_.refusal("a slice, a reshape or a reduction of a Concat");
    if (input.kind != ir::Value::Kind::Input)
      throw source_.refusal(
          "a reshape of an intermediate result, or after a reduction any layout change but a last one along "
          "its axis");
    const std::optional<std::string> view = view_expression(formula_, id);
    if (!view)
      throw source_.refusal("a reshape of a Slice, a Transpose or an Expand, other than as a result");
    const bool is_dense = source_.at(viewed(formula_, id)).kind == ir::Value::Kind::Input;
    const std::string name = add_tensor(space, source_.inputs[input.input], *view, is_dense);
    return add_value(program_, {.kind = LaneValue::Kind::Given, .name = name + "Tile"});
  }

  std::string add_tensor(TiledSpace& space, const Argument& argument, const std::string& view,
                         bool is_dense) {
    const int views = ++views_of_[argument.name];
    const std::string name = views > 1 ? sformat("{}View{}", argument.name, views) : argument.name;
    return space.tensors.emplace_back(argument, name, view, is_dense).name;
  }

  void add_planning(Kernel& kernel) const {
    Lines& lines = kernel.planning;
    const std::string budget = "budget" + number_;
    if (!number_.empty()) {
      const Coefficient coefficient = coefficient_of(kernel);
      lines.push_back(sformat("const Budget {}{{cores, ubBytes, {} * floatBytes + {}, {}}};", budget,
                              coefficient.floats, coefficient.bytes, kernel.fixed_bytes));
    }
    const auto launch = [&](const std::string& cores) {
      lines.push_back(sformat("plan.blockDim = {};",
                              number_.empty() ? cores : sformat("std::max(plan.blockDim, {})", cores)));
    };
    own_.add_to(kernel);
    if (stores_.size() > 1)
      lines.push_back(sformat("RequireAllOrNoneEmpty(tensors{}, {});", number_, first_output_));
    if (axes_.empty()) return launch(own_.tile_elements(budget));

    std::string space = "space" + number_;
    lines.push_back(sformat("const Shape {} = SpaceOf(tensors{});", space, number_));
    launch(own_.tile_rows(space, axes_, budget));
    lines.push_back(sformat("TakeSeveralRows(plan.{});", own_.rows()));
    if (has_wider_rows()) {
      whole_.add_to(kernel);
      lines.push_back(
          sformat("const Shape space{0} = Broadcast({{SpaceOf(tensors{0}), Reduced({1}, {{-1}})}});",
                  whole_.suffix, space));
      space = "space" + whole_.suffix;
      append(lines, {whole_.tile_rows(space, axes_, budget) + ";",
                     sformat("TakeSeveralRows(plan.{});", whole_.rows())});
    }
    for (const std::string& shape : reduced_shapes_)
      lines.push_back(sformat("RequireWholeRows({}, {}, {});", shape, space, list_of(axes_)));
    if (counts_places_)
      lines.push_back(sformat("RequireCountable(plan.{});", (has_wider_rows() ? whole_ : own_).rows()));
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
  [[nodiscard]] Lines loads_for(const std::vector<LaneId>& roots) const {
    Lines tensors;
    for (const LaneId id : found_in(roots, LaneValue::Kind::Given))
      tensors.push_back(program_.values[id].name);
    return loads_of(tensors);
  }

  void store(std::size_t number, const Extent& extent, Lines& lines) {
    const std::string& name = own_.tensors[first_output_ + number].name;
    const std::string result = writer_.compute(roots_[number], extent, lines);
    append(lines, {sformat("{}Out.Narrow({}, work, {});", name, result, extent.tile),
                   sformat("{}Out.CopyOut({});", name, extent.tile)});
  }

  /// The pass that makes these stores.
  void add_last_pass(const std::vector<std::size_t>& numbers, Lines& lines) {
    std::vector<LaneId> roots;
    for (const std::size_t number : numbers) roots.push_back(roots_[number]);
    for (const LaneId root : roots) writer_.define_scalars(root, lines);
    Lines body = loads_for(roots);
    for (const std::size_t number : numbers) store(number, whole_tile(), body);
    append(lines, loop_over_tiles("tiles", body));
  }

  Lines elementwise_loop() {
    Lines lines{sformat("const oplib::TileWalk tiles = oplib::OwnTiles({});", own_.rows())};
    std::vector<std::size_t> numbers;
    while (numbers.size() < roots_.size()) numbers.push_back(numbers.size());
    add_last_pass(numbers, lines);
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
      const std::string name = writer_.keep_row_values(id, "row" + reduction.name, "Start",
                                                       float_literal(starts.at(reduction.name)), lines);
      body.push_back(sformat("reducer.{}({}, {}, tile);", reduction.name, name, values));
      if (reduction.arguments.size() > 1) {
        const std::string logarithms = writer_.compute(reduction.arguments[1], whole_tile(), body, true);
        body.push_back(sformat("reducer.TimesExpOfSum({}, {}, tile);", name, logarithms));
      }
      append(lines, loop_over_tiles(has_wider_rows() ? "wholeTiles" : "tiles", body));
    }
  }

  Lines row_loop() {
    const std::string rows = own_.rows();
    Lines body{sformat("rows = oplib::RowsAtOnce({}, row);", rows)};
    if (has_wider_rows()) {
      append(body, {sformat("rows = static_cast<int32_t>(oplib::Least(rows, oplib::RowsAtOnce({}, row)));",
                            whole_.rows()),
                    sformat("const oplib::TileWalk wholeTiles = oplib::TilesOfRow({}, row, rows);",
                            whole_.rows())});
    }
    body.push_back(sformat("const oplib::TileWalk tiles = oplib::TilesOfRow({}, row, rows);", rows));
    for (const LaneId root : roots_) add_reductions(root, body);
    const auto is_uniform = [&](LaneId root) { return program_.values[root].is_uniform; };
    if (std::ranges::any_of(roots_, is_uniform))
      body.push_back(sformat("const oplib::Tile starts = oplib::StartOfRow({}, row, rows);", rows));
    std::vector<std::size_t> of_whole_rows;
    for (std::size_t number = 0; number < roots_.size(); ++number) {
      if (is_uniform(roots_[number])) {
        writer_.define_scalars(roots_[number], body);
        store(number, {"starts.Length()", "starts"}, body);
      } else {
        of_whole_rows.push_back(number);
      }
    }
    if (!of_whole_rows.empty()) add_last_pass(of_whole_rows, body);

    Lines lines;
    if (needs_count_)
      lines.push_back(sformat("const auto rowLength = static_cast<float>({0}.segments * {0}.columns);",
                              reduced_space().rows()));
    lines.emplace_back("int32_t rows = 0;");
    append(lines,
           braced(sformat("for (int64_t row = oplib::FirstRow({0}); row < oplib::EndRow({0}); row += rows)",
                          rows),
                  body));
    return lines;
  }

  const Source& source_;
  const ir::Formula& formula_;
  const std::vector<Store>& stores_;
  std::string number_;
  LaneProgram program_;
  StatementWriter writer_{program_};
  std::map<std::pair<ir::ValueId, std::string>, Lanes> lanes_;
  std::vector<LaneId> roots_;
  /// The inputs of the last pass, and from `first_output_` on the stores.
  TiledSpace own_;
  std::size_t first_output_ = 0;
  /// The inputs of the reductions, if the stores have only some of their columns.
  TiledSpace whole_;
  std::map<std::string, int> views_of_;
  ir::Axes axes_;
  std::set<std::string> reduced_shapes_;
  bool counts_places_ = false;
  bool needs_count_ = false;
  std::set<LaneId> reduced_;
};

/// The loops write apart and read only inputs, so no core waits for another between them.
void add_loop(Kernel& kernel, const Kernel& loop) {
  if (kernel.further_loops++ == 0) kernel.body = block("{", kernel.body, "}");
  append(kernel.body, {"PipeBarrier<PIPE_ALL>();", "pipe.Reset();"});
  append(kernel.body, block("{", loop.body, "}"));
  append(kernel.members, loop.members);
  append(kernel.planning, loop.planning);
  kernel.tiling_words += loop.tiling_words;
  for (const std::string& header : loop.kernel_headers) {
    if (std::ranges::count(kernel.kernel_headers, header) == 0) kernel.kernel_headers.push_back(header);
  }
}

}  // namespace

Kernel rows_kernel(Source source) {
  const std::vector<std::vector<Store>> groups = grouped_stores(source.formula);
  Kernel kernel = RowsWriter(source, groups.front(), "").kernel();
  for (std::size_t number = 1; number < groups.size(); ++number)
    add_loop(kernel, RowsWriter(source, groups[number], sformat("{}", number + 1)).kernel());
  if (kernel.tiling_words > kMostTilingWords)
    throw source.refusal(sformat(
        "{} separate outputs or pieces of a Concat, whose tiling data exceeds 2,048 B", groups.size()));
  for (const ir::ValueId result : source.formula.results)
    kernel.output_shapes.push_back(shape_expression(source.formula, result));
  kernel.named_shapes = name_repeated_shapes(kernel.output_shapes);
  const Lines named = name_repeated_shapes(kernel.planning);
  kernel.planning.insert(kernel.planning.begin(), named.begin(), named.end());
  return kernel;
}

}  // namespace opsmith::ascend
