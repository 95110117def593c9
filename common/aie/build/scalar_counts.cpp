#include "aie/build/scalar_counts.h"

#include <algorithm>
#include <set>
#include <vector>

#include "aie/device/opsmith/core_abi.h"
#include "base/text.h"

namespace opsmith::aie {
namespace {

using abi::Op;

/// In AT&T order: the destination is last.
struct Instruction {
  std::string mnemonic;
  std::string operands;

  [[nodiscard]] bool is_one_of(std::initializer_list<std::string_view> stems) const {
    return std::ranges::any_of(stems, [&](std::string_view stem) { return mnemonic.starts_with(stem); });
  }
  [[nodiscard]] bool mentions(std::string_view text) const {
    return operands.find(text) != std::string::npos;
  }
};

std::vector<Op> arithmetic_of(const Instruction& instruction) {
  if (instruction.is_one_of({"vdivs", "vsqrts", "div", "idiv"})) return {Op::kSoftDivide};
  if (instruction.is_one_of({"vaddss", "vsubss"})) return {Op::kScalarFloat};
  if (instruction.is_one_of({"vmuls", "vaddsd", "vsubsd", "vcomis", "vucomis", "vmaxs", "vmins", "vcvt"})) {
    return {Op::kSoftFloat};
  }
  if (instruction.mnemonic.starts_with('j') && instruction.mnemonic != "jmp") return {Op::kBranch};
  // The device steps its pointers and counts its loops at no cost, and those are the host's 64-bit sums and
  // its sums with a constant.
  const bool is_sum = instruction.is_one_of({"add", "sub"});
  if (is_sum && (instruction.mnemonic.ends_with('q') || instruction.operands.starts_with('$'))) return {};
  if (is_sum ||
      instruction.is_one_of({"imul", "mul", "and", "or", "xor", "not", "neg", "sa", "sh", "cmov", "set"})) {
    return {Op::kScalar};
  }
  return {};
}

std::vector<Op> accesses_of(const Instruction& instruction) {
  const bool is_scalar = !instruction.mnemonic.starts_with('v') || instruction.mnemonic.ends_with("ss") ||
                         instruction.is_one_of({"vpextr", "vpinsr"});
  // A fixed place on the stack or among the constants holds what the device keeps in a register.
  const bool is_register =
      instruction.mentions("(%rsp)") || instruction.mentions("(%rbp)") || instruction.mentions("(%rip)");
  if (!is_scalar || is_register || !instruction.mentions("(") ||
      instruction.is_one_of({"lea", "nop", "call"}))
    return {};
  if (!instruction.operands.ends_with(')') || instruction.is_one_of({"cmp", "test"}))
    return {Op::kScalarLoad};
  const bool is_narrow = instruction.mnemonic.ends_with('b') || instruction.mnemonic.ends_with('w');
  return {is_narrow ? Op::kNarrowStore : Op::kScalarStore};
}

/// Leaves the flags and all registers as they were.
std::string counting_code(Op op) {
  return sformat(
      "\tpushq %rax\n\tmovq opsmith_counts+{0}(%rip), %rax\n\tleaq 1(%rax), %rax\n"
      "\tmovq %rax, opsmith_counts+{0}(%rip)\n\tpopq %rax\n",
      8 * static_cast<int>(op));
}

Instruction parse_instruction(std::string_view line) {
  const std::string text = trim(line);
  const std::size_t gap = std::min(text.find_first_of(" \t"), text.size());
  return {text.substr(0, gap), trim(text.substr(gap))};
}

}  // namespace

std::string with_scalar_counts(std::string_view assembly) {
  std::set<std::string> own_files;
  bool is_own_line = false;
  std::string counted;
  for (const std::string& line : split(assembly, '\n')) {
    const Instruction instruction = parse_instruction(line);
    const std::string file_number = instruction.operands.substr(0, instruction.operands.find(' '));
    // The bundle's files have relative names, and no header has.
    if (instruction.mnemonic == ".file" && !instruction.mentions("\"/")) own_files.insert(file_number);
    if (instruction.mnemonic == ".loc") is_own_line = own_files.contains(file_number);
    if (is_own_line && line.starts_with('\t') && !instruction.mnemonic.starts_with('.')) {
      for (const Op op : arithmetic_of(instruction)) counted += counting_code(op);
      for (const Op op : accesses_of(instruction)) counted += counting_code(op);
    }
    counted += line + '\n';
  }
  return counted;
}

}  // namespace opsmith::aie
