#include "aie/sim/fiber.h"

#include <ucontext.h>

namespace opsmith::aie {

void Fiber::start(std::function<void()> body) {
  body_ = std::move(body);
  has_entered_ = false;
  switch_.restart();
}

void Fiber::enter(unsigned high, unsigned low) {
  auto* self = reinterpret_cast<Fiber*>(std::uintptr_t{high} << 32 | low);
  self->switch_.entered();
  self->body_();
  self->switch_.leaving(/*for_good=*/true);
  _longjmp(self->caller_, 1);
}

void Fiber::resume() {
  if (_setjmp(caller_) != 0) return switch_.left();
  switch_.entering(stack_);
  if (has_entered_) _longjmp(inside_, 1);
  has_entered_ = true;

  ucontext_t context;
  getcontext(&context);
  context.uc_stack = {.ss_sp = stack_.begin(), .ss_size = static_cast<std::size_t>(stack_.size())};
  context.uc_link = nullptr;
  // makecontext passes only ints.
  const auto self = reinterpret_cast<std::uintptr_t>(this);
  makecontext(&context, reinterpret_cast<void (*)()>(enter), 2, static_cast<unsigned>(self >> 32),
              static_cast<unsigned>(self));
  setcontext(&context);
}

void Fiber::suspend() {
  if (_setjmp(inside_) != 0) return switch_.entered();
  switch_.leaving(/*for_good=*/false);
  _longjmp(caller_, 1);
}

}  // namespace opsmith::aie
