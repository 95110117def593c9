#include "aie/sim/fiber.h"

namespace opsmith::aie {

void Fiber::start(std::function<void()> body) {
  body_ = std::move(body);
  getcontext(&context_);
  context_.uc_stack = {.ss_sp = stack_.begin(), .ss_size = static_cast<std::size_t>(stack_.size())};
  context_.uc_link = &caller_;
  // makecontext passes only ints.
  const auto self = reinterpret_cast<std::uintptr_t>(this);
  makecontext(&context_, reinterpret_cast<void (*)()>(enter), 2, static_cast<unsigned>(self >> 32),
              static_cast<unsigned>(self));
}

void Fiber::enter(unsigned high, unsigned low) {
  reinterpret_cast<Fiber*>(std::uintptr_t{high} << 32 | low)->body_();
}

void Fiber::resume() {
  swapcontext(&caller_, &context_);
}

void Fiber::suspend() {
  swapcontext(&context_, &caller_);
}

}  // namespace opsmith::aie
