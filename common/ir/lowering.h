#pragma once
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "base/diagnostic.h"
#include "graph/model.h"
#include "ir/term.h"

// Private to this module: the rules that turn ONNX's operators into terms.
namespace opsmith::ir {

/// The refusal GEN001. `obstacle` ends the sentence "cannot generate ...".
[[nodiscard]] InputError refusal(const graph::Model& spec, const std::string& obstacle);

/// One node, in its plain form, as a rule sees it. What does not hold of the node is refused by name.
class Lowering {
 public:
  /// `known` has the terms of the spec's inputs and of earlier nodes' outputs.
  Lowering(const graph::Model& spec, graph::NodeIndex index, Formula& formula,
           const std::map<std::string, Term>& known);

  [[nodiscard]] const graph::Node& node() const { return node_; }
  [[nodiscard]] graph::NodeIndex index() const { return index_; }
  [[nodiscard]] const graph::Model& spec() const { return spec_; }
  [[nodiscard]] int opset() const { return spec_.opset(); }
  [[nodiscard]] Formula& formula() const { return formula_; }

  [[nodiscard]] bool has_operand(std::size_t position) const;
  [[nodiscard]] Term operand(std::size_t position = 0) const;
  [[nodiscard]] Terms operands() const;
  /// One of the spec's that comes before the node, such as one that its body reads.
  [[nodiscard]] Term tensor(const std::string& name) const;
  [[nodiscard]] bool is_constant(std::size_t position) const;
  /// Whether it is an input that is named as a model's constants are.
  [[nodiscard]] bool is_weight(std::size_t position) const;
  /// Whether the spec has no other use for the operand.
  [[nodiscard]] bool is_only_reader(std::size_t position) const;
  /// The elements of an operand that must be a constant.
  [[nodiscard]] std::vector<std::int64_t> constant_integers(std::size_t position) const;
  [[nodiscard]] std::vector<double> constant_numbers(std::size_t position) const;

  /// An operand's. The formula then holds for that rank only.
  [[nodiscard]] std::int64_t rank(std::size_t position = 0) const;
  /// One that the spec must fix.
  [[nodiscard]] std::int64_t extent(std::size_t position, std::int64_t axis) const;
  /// Whether the spec says that the operand has one element.
  [[nodiscard]] bool is_single(std::size_t position) const;
  /// The node that computes an operand, if any does.
  [[nodiscard]] std::optional<Lowering> producer(std::size_t position) const;
  /// Along an axis of an operand, if the spec fixes it. Most rules should leave extents to the tiler.
  [[nodiscard]] std::optional<std::int64_t> known_extent(std::size_t position, std::int64_t axis) const;
  /// An axis of an operand, counted from the end.
  [[nodiscard]] std::int64_t from_end(std::int64_t axis, std::size_t position = 0) const;
  /// The attribute "axes", each once, however often it is listed.
  [[nodiscard]] Axes listed_axes() const;
  [[nodiscard]] DType result_dtype(std::size_t position = 0) const;
  /// Whether anything reads that output.
  [[nodiscard]] bool wants_result(std::size_t position) const;

  /// Whether no node reads its first output.
  [[nodiscard]] bool is_last() const { return spec_.readers(node_.outputs.front()).empty(); }
  [[nodiscard]] bool is_in_wide_chain() const;
  /// Whether its results go, by any way, into a node for which that holds.
  [[nodiscard]] bool reaches(bool (*holds)(const graph::Node&)) const;

  [[nodiscard]] bool has(const std::string& attribute) const { return node_.attributes.contains(attribute); }
  [[nodiscard]] std::int64_t integer(const std::string& attribute) const;
  [[nodiscard]] double number(const std::string& attribute) const;
  [[nodiscard]] std::string word(const std::string& attribute) const;
  /// Empty if the node lacks it.
  [[nodiscard]] std::vector<std::int64_t> integers(const std::string& attribute) const;

  /// `how` follows the operator's name: "with a k that is not constant".
  [[nodiscard]] InputError refusal(const std::string& how) const;

 private:
  template <typename T>
  [[nodiscard]] const T& attribute(const std::string& name) const;
  [[nodiscard]] Tensor constant(std::size_t position) const;

  const graph::Model& spec_;
  graph::NodeIndex index_;
  graph::Node node_;
  Formula& formula_;
  const std::map<std::string, Term>& known_;
};

/// Gives the node's outputs in order. It may stop before those that are not wanted.
using Rule = std::function<Terms(const Lowering&)>;
/// By graph::qualified_type.
using Rules = std::map<std::string, Rule>;

/// These include the next two.
[[nodiscard]] Rules elementwise_rules();
[[nodiscard]] Rules activation_rules();
[[nodiscard]] Rules quantization_rules();
[[nodiscard]] Rules dynamic_quantization_rules();
[[nodiscard]] Rules quark_rules();
[[nodiscard]] Rules reduction_rules();
[[nodiscard]] Rules normalization_rules();
[[nodiscard]] Rules attention_rules();
[[nodiscard]] Rules gather_rules();
[[nodiscard]] Rules scatter_rules();
[[nodiscard]] Rules sampling_rules();
[[nodiscard]] Rules recurrent_rules();
[[nodiscard]] Rules loop_rules();
[[nodiscard]] Rules fourier_rules();
[[nodiscard]] Rules layout_rules();
[[nodiscard]] Rules window_rules();
[[nodiscard]] Rules matmul_rules();
[[nodiscard]] Rules convolution_rules();

/// A DequantizeLinear's result, before its scale.
[[nodiscard]] Term dequantized_steps(const Lowering& node);

/// The geometry of a pool or a convolution, without what is as by default.
[[nodiscard]] Settings window_settings(const Lowering& node, const Axes& kernel);

/// A map that adds up taps. Before a quantiser the exact sum is often a tie, which rounding decides. So there
/// it keeps all bits, and adds in the order that ONNX Runtime has for this node.
[[nodiscard]] Terms sum_of_taps(const Lowering& node, std::string_view name, Settings settings,
                                const std::string& order);

[[nodiscard]] DeclaredInput declared_shape(const graph::Model& spec, const std::string& tensor);

/// One place for each tuple of `indices`, which index the axes of `data` from `axis` on; see maps.h.
[[nodiscard]] Term flat_index(Term indices, Term data, std::int64_t axis, DType dtype);
/// The length of the tuples in GatherND's or ScatterND's indices.
[[nodiscard]] std::int64_t tuple_length(const Lowering& node);
[[nodiscard]] Term merge_axes(Term x, std::int64_t first, std::int64_t count);

/// Part `index` of `count` equal ones.
[[nodiscard]] Term split_part(Term x, std::int64_t axis, std::int64_t index, std::int64_t count);
/// Pieces that are computed stay as wide as they are.
[[nodiscard]] Term concat(const Terms& pieces, std::int64_t axis);
/// Turns the pairs of the last axis, which are neighbours or half the axis apart.
[[nodiscard]] Term rotate_pairs(Term x, Term cosine, Term sine, bool is_interleaved);

/// The axes from `first`, which is negative, to the last.
[[nodiscard]] Axes axes_from(std::int64_t first);

}  // namespace opsmith::ir
