#include <array>

#include "aie/plan/arithmetic.h"
#include "aie/plan/descriptor.h"
#include "aie/plan/findings.h"
#include "aie/plan/footprint.h"
#include "aie/plan/overlay.h"
#include "aie/plan/view.h"

namespace opsmith::aie {
namespace {

/// One side of a leg.
struct Access {
  const Transfer& transfer;
  const Buffer& buffer;
  const Pattern& pattern;
  bool is_read = false;

  [[nodiscard]] std::int64_t element_bytes() const { return size_of(buffer.type.dtype); }
  [[nodiscard]] std::string text() const {
    return sformat("the {} of {}", is_read ? "read" : "write", describe(buffer));
  }
};

bool stays_in_buffer(const Pattern& pattern, std::int64_t elements) {
  std::int64_t last = pattern.offset;
  for (const Dim& dim : pattern.dims) {
    if (dim.size < 1 || dim.stride < 0) return false;
    last += (dim.size - 1) * dim.stride;
  }
  if (pattern.offset < 0) return false;
  if (last < elements || pattern.edges.empty()) return last < elements;
  // Each dimension by itself first, so that a view that leaves the buffer by far is not walked.
  for (std::size_t axis = 0; axis < pattern.dims.size(); ++axis) {
    std::int64_t steps = pattern.dims[axis].size - 1;
    for (const Edge& edge : pattern.edges) {
      if (edge.limit <= 0) return true;
      if (edge.steps[axis] > 0) steps = std::min(steps, (edge.limit - 1) / edge.steps[axis]);
    }
    if (pattern.offset + steps * pattern.dims[axis].stride >= elements) return false;
  }
  const Footprint data = footprint_of(pattern);
  return data.empty() || data.back().end <= elements;
}

void check_padding(const Access& access, Findings& findings) {
  if (access.pattern.edges.empty()) return;
  if (!access.is_read || access.buffer.level != Level::L2) {
    findings.error("AIE003", access.transfer.origin,
                   sformat("{} uses RightPadTo, which only a read of L2 can", access.text()),
                   "pad as the data leaves L2, or size the buffer for the padding and move only the data");
    return;
  }
  constexpr std::array<std::int64_t, 3> kMostPadding{64, 32, 16};
  const std::vector<Dim>& dims = access.pattern.dims;
  for (const Edge& edge : access.pattern.edges) {
    std::int64_t padding = 1 - edge.limit;
    std::size_t depth = 0;
    for (std::size_t axis = 0; axis < dims.size(); ++axis) {
      padding += (dims[axis].size - 1) * edge.steps[axis];
      if (edge.steps[axis] != 0) depth = dims.size() - 1 - axis;
    }
    if (padding <= 0) continue;
    if (depth == 0) padding = ceil_div(padding * access.element_bytes(), kWordBytes);
    const std::int64_t most = depth < kMostPadding.size() ? kMostPadding[depth] : 0;
    if (padding <= most) continue;
    findings.warning("AIE003", access.transfer.origin,
                     sformat("{} pads dimension {} by {} {}, where a memory tile can add {}", access.text(),
                             dims.size() - 1 - depth, padding, depth == 0 ? "words" : "steps", most),
                     "pad less, or size the buffer for the padding and mask it in the kernel");
  }
}

/// What is not a whole number of words in `access`, if anything.
std::string misalignment(const Access& access) {
  const std::int64_t bytes = access.element_bytes();
  for (const std::int64_t slot : access.buffer.slots) {
    if (slot % kWordBytes != 0) return sformat("is of a slot at byte {}", slot);
  }
  const Pattern pattern = merged(access.pattern);
  if (pattern.offset * bytes % kWordBytes != 0) return sformat("starts at byte {}", pattern.offset * bytes);

  const bool has_rows = !pattern.dims.empty() && pattern.dims.back().stride == 1;
  const std::int64_t run = has_rows ? pattern.dims.back().size : 1;
  if (run * bytes % kWordBytes != 0) return sformat("moves runs of {} B", run * bytes);
  for (const Edge& edge : pattern.edges) {
    if (has_rows && edge.steps.back() == 1 && edge.limit * bytes % kWordBytes != 0) {
      return sformat("starts padding after {} B", edge.limit * bytes);
    }
  }
  for (std::size_t axis = 0; axis + (has_rows ? 1 : 0) < pattern.dims.size(); ++axis) {
    const std::int64_t stride = pattern.dims[axis].stride * bytes;
    if (stride % kWordBytes != 0) return sformat("has a stride of {} B", stride);
  }
  return "";
}

void check_descriptor(const Access& access, Findings& findings) {
  const std::vector<Dim> dims = word_dimensions(access.pattern, access.element_bytes());
  const DescriptorLimits limits = descriptor_limits(access.buffer.level);
  if (fits_one_descriptor(dims, limits)) return;
  std::vector<std::string> steps;
  for (const Dim& dim : dims) steps.push_back(sformat("{} by {}", dim.size, dim.stride));
  findings.warning(
      "AIE022", access.transfer.origin,
      sformat("{} needs several buffer descriptors: its steps in words are {}, and one in {} has "
              "{} dimensions (inner ones up to {}), {} iterations and strides up to {}",
              access.text(), join(steps), name_of(access.buffer.level), limits.dimensions, limits.wrap,
              limits.iterations, limits.stride_words),
      "move part of the reordering to the transfer's other side, or to the DDR layout");
}

void check_access(const Access& access, Findings& findings) {
  const std::string& origin = access.transfer.origin;
  if (!stays_in_buffer(access.pattern, element_count(access.buffer.type.shape))) {
    findings.error("AIE002", origin, sformat("{} leaves the buffer", access.text()),
                   "keep the view's offset, sizes and strides within the buffer");
    return;
  }
  check_padding(access, findings);
  const auto repeats = [](const Dim& dim) { return dim.stride == 0 && dim.size > 1; };
  if (access.transfer.route == Route::L1ToL2 && std::ranges::any_of(access.pattern.dims, repeats)) {
    findings.error("AIE011", origin,
                   sformat("{} has a Repeat, which the output merge refuses", access.text()),
                   "drop the Repeat, and refill the L2 buffer with setTemporalIterations");
  }
  if (const std::string fault = misalignment(access); !fault.empty()) {
    findings.error("AIE021", origin, sformat("{} {}, but a DMA moves words of 4 B", access.text(), fault),
                   "set auto_pad: true or round the tile up; single elements are the kernel's to reorder");
  } else {
    check_descriptor(access, findings);
  }
}

bool check_ddr_volume(const Access& ddr, const Access& l2, Findings& findings) {
  const std::int64_t total = volume(ddr.pattern);
  const std::int64_t each = volume(l2.pattern);
  if (total % each == 0 && total / each == l2.buffer.iterations) return true;
  findings.error(
      "AIE008", ddr.transfer.origin,
      sformat("{} moves {} elements, but {} moves {} in each of {}, so the device would stall", ddr.text(),
              total, l2.text(), each, counted(l2.buffer.iterations, "iteration")),
      total % each == 0
          ? sformat("call setTemporalIterations({}) on {}, or change a view", total / each, l2.buffer.name)
          : "make the DDR view a whole number of L2 views, and set that many temporal iterations");
  return false;
}

bool check_core_volume(const Access& l2, const Access& l1, std::int64_t calls, Findings& findings) {
  const std::string& origin = l1.transfer.origin;
  const std::int64_t ratio = l1.transfer.ratio.value_or(1);
  if (ratio < 1 || calls % ratio != 0) {
    findings.error("AIE008", origin,
                   sformat("the ratio {} does not divide the kernel's {} calls", ratio, calls),
                   "choose a divisor of the count given to set_kernel_nb_calls");
    return false;
  }
  // As doubles the products cannot overflow, and they are exact for any plan that could ever finish.
  const auto product = [](std::int64_t count, const Pattern& pattern) {
    return static_cast<double>(count) * static_cast<double>(volume(pattern));
  };
  const double streamed = product(l2.buffer.iterations, l2.pattern);
  if (streamed == product(calls / ratio, l1.pattern)) return true;
  findings.error(
      "AIE008", origin,
      sformat("{} moves {} elements in each of {}, but {} moves {} in each of {} ({} at ratio {}), "
              "so the device would stall",
              l2.text(), volume(l2.pattern), counted(l2.buffer.iterations, "iteration"), l1.text(),
              volume(l1.pattern), counted(calls / ratio, "buffer"), counted(calls, "call"), ratio),
      sformat("the L2 side is enough for {} calls; change set_kernel_nb_calls, "
              "setTemporalIterations or a view",
              streamed / product(1, l1.pattern) * static_cast<double>(ratio)));
  return false;
}

void check_shapes(const Access& source, const Access& target, Findings& findings) {
  if (volume(source.pattern) == volume(target.pattern)) return;
  Shape from = shape_of(source.pattern);
  Shape to = shape_of(target.pattern);
  std::erase(from, 1);
  std::erase(to, 1);
  const auto [from_end, to_end] = std::mismatch(from.rbegin(), from.rend(), to.rbegin(), to.rend());
  if (from_end == from.rend() || to_end == to.rend()) return;
  findings.warning(
      "AIE010", source.transfer.origin,
      sformat("the source's shape {} and the target's {} do not end alike, so the vendor's compiler "
              "may fail to repeat the shorter",
              to_text(from), to_text(to)),
      "reshape or tile the longer side so that its inner dimensions are the shorter's");
}

void check_leg(const Access& source, const Access& target, std::int64_t calls, Findings& findings) {
  check_access(source, findings);
  check_access(target, findings);
  if (source.element_bytes() != target.element_bytes()) {
    findings.error("AIE009", source.transfer.origin,
                   sformat("{} has elements of {} B, but {} of {} B", describe(source.buffer),
                           source.element_bytes(), describe(target.buffer), target.element_bytes()),
                   "give both buffers the same type, such as the operand's getDType()");
    return;
  }
  if (volume(source.pattern) < 1 || volume(target.pattern) < 1) return;
  const bool is_inbound = source.buffer.level > target.buffer.level;
  const Access& outer = is_inbound ? source : target;
  const Access& inner = is_inbound ? target : source;
  const bool volumes_agree = outer.buffer.level == Level::L3
                                 ? check_ddr_volume(outer, inner, findings)
                                 : check_core_volume(outer, inner, calls, findings);
  if (volumes_agree) check_shapes(source, target, findings);
}

bool is_written(const Phase& phase, BufferId buffer) {
  return std::ranges::any_of(phase.transfers, [&](const Transfer& transfer) {
    return std::ranges::any_of(transfer.legs, [&](const Leg& leg) { return leg.target.buffer == buffer; });
  });
}

}  // namespace

void check_transfers(const Plan& plan, const Phase& phase, Findings& findings) {
  for (const Transfer& transfer : phase.transfers) {
    const Leg* previous = nullptr;
    for (const Leg& leg : transfer.legs) {
      // The legs of a broadcast are usually all alike.
      if (previous != nullptr && previous->source == leg.source && previous->target == leg.target) continue;
      previous = &leg;
      check_leg({transfer, plan.buffers[leg.source.buffer], leg.source, true},
                {transfer, plan.buffers[leg.target.buffer], leg.target, false}, phase.kernel.calls, findings);
    }
    const BufferId source = transfer.legs.front().source.buffer;
    if (plan.buffers[source].level == Level::L2 && !is_written(phase, source)) {
      findings.error(
          "AIE009", transfer.origin,
          sformat("{} is read, but nothing in this phase writes it", describe(plan.buffers[source])),
          "fill the same TensorVar in this phase; phases pass data through DDR scratch only");
    }
  }
}

}  // namespace opsmith::aie
