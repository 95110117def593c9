// LSTM, GRU and RNN: one matrix product for the inputs of all steps, and then the recurrence.

#include <algorithm>
#include <cctype>
#include <optional>

#include "base/letter_case.h"
#include "base/text.h"
#include "ir/lowering.h"

namespace opsmith::ir {
namespace {

/// The places of the operands.
enum RecurrentOperand : std::uint8_t { kX, kW, kR, kBias, kLengths, kFirstHidden, kFirstCell, kPeepholes };

struct Activation {
  std::string_view onnx;
  /// As the library spells it.
  std::string_view word;
  /// The defaults of its alpha and its beta, as far as it takes them. Some have none.
  std::vector<std::optional<float>> numbers;
};

const Activation& find_activation(const Lowering& node, const std::string& name) {
  static const std::vector<Activation> known{{"Affine", "affine", {std::nullopt, std::nullopt}},
                                             {"Elu", "elu", {1.0F}},
                                             {"HardSigmoid", "hard_sigmoid", {0.2F, 0.5F}},
                                             {"LeakyRelu", "leaky_relu", {0.01F}},
                                             {"Relu", "relu"},
                                             {"ScaledTanh", "scaled_tanh", {std::nullopt, std::nullopt}},
                                             {"Sigmoid", "sigmoid"},
                                             {"Softplus", "softplus"},
                                             {"Softsign", "softsign"},
                                             {"Tanh", "tanh"},
                                             {"ThresholdedRelu", "thresholded_relu", {1.0F}}};
  for (const Activation& activation : known) {
    if (lower_case(std::string(activation.onnx)) == lower_case(name)) return activation;
  }
  throw node.refusal("with the activation " + quote(name));
}

template <typename T>
std::vector<T> listed(const Lowering& node, const std::string& attribute) {
  const auto* values =
      node.has(attribute) ? std::get_if<std::vector<T>>(&node.node().attributes.at(attribute)) : nullptr;
  return values != nullptr ? *values : std::vector<T>{};
}

/// The same values, which a pointwise step writes as fp32 or reads from fp32, whatever their other side is.
Term through_fp32(Term x) {
  return {x.formula, x.formula->add({.kind = Value::Kind::Apply, .primitive = "cast", .arguments = {x.id}})};
}

bool is_scalar_constant(Term x) {
  return x.formula->values[x.id].kind == Value::Kind::Constant;
}

Term transposed(Term x, const Axes& order) {
  return map("transpose", {x}, {{"order", order}});
}

Term part(Term x, std::int64_t axis, std::int64_t index, std::int64_t count) {
  return map("split_part", {x}, {{"axis", axis}, {"index", index}, {"count", count}});
}

/// Sequences are [direction, step, batch, values] here. No DMA runs backwards, so the reverse direction gets
/// its steps in the order in which it takes them.
class Recurrence {
 public:
  /// `cell` is the map, and `activations` are its defaults for one direction.
  Recurrence(const Lowering& node, std::string cell, std::vector<std::string> activations)
      : node_(node),
        cell_(std::move(cell)),
        activations_(std::move(activations)),
        direction_(node.word("direction")),
        is_batch_first_(node.integer("layout") != 0) {
    if (direction_ != "forward" && direction_ != "reverse" && !is_bidirectional())
      throw node.refusal("with the direction " + quote(direction_));
  }

  Terms outputs() {
    const Term states = all_states();
    // The rows of `states` are the cell state if it is wanted, the hidden state, and Y if that differs.
    const std::int64_t hidden_row = node_.wants_result(2) ? 1 : 0;
    const auto row = [&](std::int64_t index) { return squeeze(slice(states, -5, index, index + 1), {-5}); };
    Terms results{sequence_output(row(hidden_row + (node_.has_operand(kLengths) ? 1 : 0))),
                  last_state(row(hidden_row))};
    if (node_.wants_result(2)) results.push_back(last_state(row(0)));
    return results;
  }

 private:
  static constexpr std::int64_t kDirectionAxis = -4;
  static constexpr std::int64_t kStepAxis = -3;

  [[nodiscard]] bool is_bidirectional() const { return direction_ == "bidirectional"; }

  static Term backwards(Term x) { return slice(x, kStepAxis, -1, -kToTheEnd, -1); }

  /// The sums that each step's gates start from.
  [[nodiscard]] Term projections() const {
    Term x = with_axes(is_batch_first_ ? transposed(node_.operand(kX), {1, 0, 2}) : node_.operand(kX), {0});
    if (direction_ == "reverse") x = backwards(x);
    if (is_bidirectional()) x = map("concat", {x, backwards(x)}, {{"axis", kDirectionAxis}});
    const Term products = matmul(x, with_axes(transposed(node_.operand(kW), {0, 2, 1}), {1}));
    if (!node_.has_operand(kBias)) return products;
    const Term biases = with_axes(node_.operand(kBias), {1, 2});
    return products + part(biases, -1, 0, 2) + part(biases, -1, 1, 2);
  }

  /// Returns the kernel's words, for two directions, and adds the alpha and beta of each to the settings.
  std::vector<std::string> activation_words(Settings& settings) const {
    const std::size_t count = activations_.size() * (is_bidirectional() ? 2 : 1);
    const auto names = listed<std::string>(node_, "activations");
    if (!names.empty() && names.size() < count)
      throw node_.refusal(sformat("with {} of its {} activations", names.size(), count));

    const std::array<std::string, 2> attributes{"activation_alpha", "activation_beta"};
    std::array<std::size_t, 2> taken{};
    std::vector<std::string> words;
    std::vector<double> numbers(2 * count);
    for (std::size_t place = 0; place < count; ++place) {
      const Activation& activation =
          find_activation(node_, names.empty() ? activations_[place % activations_.size()] : names[place]);
      words.emplace_back(activation.word);
      for (std::size_t which = 0; which < activation.numbers.size(); ++which) {
        const auto given = listed<float>(node_, attributes.at(which));
        const std::size_t next = taken.at(which)++;
        const std::optional<float> number = next < given.size() ? given[next] : activation.numbers[which];
        if (!number) throw node_.refusal(sformat("with {} and no {}", activation.onnx, attributes.at(which)));
        numbers[2 * place + which] = *number;
      }
    }
    if (taken[0] > 0) settings["alphas_and_betas"] = numbers;
    while (words.size() < 2 * activations_.size()) words.push_back(words[words.size() - count]);
    return words;
  }

  /// [row, direction, step, batch, hidden], in fp32.
  [[nodiscard]] Term all_states() const {
    Terms arguments{projections(), node_.operand(kR)};
    Settings settings{{"direction", direction_}};
    const auto pass = [&](const std::string& name, Term value) {
      if (is_scalar_constant(value))
        throw node_.refusal("from a constant state of one value, which should be an input");
      settings[name] = std::int64_t{std::ssize(arguments)};
      arguments.push_back(through_fp32(value));
    };
    const auto pass_state = [&](const std::string& name, RecurrentOperand operand) {
      if (!node_.has_operand(operand)) return;
      pass(name, is_batch_first_ ? transposed(node_.operand(operand), {1, 0, 2}) : node_.operand(operand));
    };
    pass_state("first_hidden", kFirstHidden);
    pass_state("first_cell", kFirstCell);
    if (node_.has_operand(kLengths)) {
      const Term lengths = node_.operand(kLengths);
      if (is_scalar_constant(lengths)) {
        settings["length"] = node_.constant_integers(kLengths).front();
      } else {
        // As a column, so that stamps share the batch along the same axis in every tensor.
        pass("lengths", unsqueeze(lengths, 1));
      }
    }
    if (node_.has_operand(kPeepholes)) pass("unit_weights", node_.operand(kPeepholes));

    for (const char* flag : {"input_forget", "linear_before_reset"}) {
      if (node_.has(flag) && node_.integer(flag) != 0) settings[flag] = std::int64_t{1};
    }
    if (settings.contains("linear_before_reset") && node_.has_operand(kBias))
      pass("unit_weights", part(node_.operand(kBias), -1, 5, 6));
    if (node_.has("clip")) settings["clip"] = node_.number("clip");
    if (node_.wants_result(2)) settings["gives_cell"] = std::int64_t{1};
    const std::vector<std::string> words = activation_words(settings);
    return map(cell_, arguments, settings, words);
  }

  // Each output is read from the one fp32 tensor. A mere view would have the recurrence run for each type.

  [[nodiscard]] Term sequence_output(Term states) const {
    Term y = through_fp32(direction_ == "reverse" ? backwards(states) : states);
    if (is_bidirectional()) {
      const Terms halves{through_fp32(part(states, kDirectionAxis, 0, 2)),
                         through_fp32(backwards(part(states, kDirectionAxis, 1, 2)))};
      y = map("concat", halves, {{"axis", kDirectionAxis}});
    }
    return transposed(y, is_batch_first_ ? Axes{2, 1, 0, 3} : Axes{1, 0, 2, 3});
  }

  [[nodiscard]] Term last_state(Term states) const {
    const Term last = squeeze(slice(states, kStepAxis, -1, kToTheEnd), {kStepAxis});
    return through_fp32(is_batch_first_ ? transposed(last, {1, 0, 2}) : last);
  }

  const Lowering& node_;
  std::string cell_;
  std::vector<std::string> activations_;
  std::string direction_;
  bool is_batch_first_;
};

Rule recurrence(const std::string& cell, const std::vector<std::string>& activations) {
  return [=](const Lowering& node) { return Recurrence(node, cell, activations).outputs(); };
}

}  // namespace

Rules recurrent_rules() {
  return {{"GRU", recurrence("gru", {"Sigmoid", "Tanh"})},
          {"LSTM", recurrence("lstm", {"Sigmoid", "Tanh", "Tanh"})},
          {"RNN", recurrence("rnn", {"Tanh"})}};
}

}  // namespace opsmith::ir
