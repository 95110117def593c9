#pragma once
#include "tensors.h"

namespace AscendC {

template <TPosition From, TPosition To, int32_t Depth>
class TQueBind {
 public:
  template <typename T>
  LocalTensor<T> AllocTensor(ASCEND_CALLER) {
    ascend_model::enter("AllocTensor", site);
    return LocalTensor<T>(ascend_model::allocate(queue_));
  }
  template <typename T>
  bool EnQue(const LocalTensor<T>& tensor, ASCEND_CALLER) {
    ascend_model::enter("EnQue", site);
    ascend_model::enqueue(queue_, tensor.view);
    return true;
  }
  template <typename T>
  LocalTensor<T> DeQue(ASCEND_CALLER) {
    ascend_model::enter("DeQue", site);
    return LocalTensor<T>(ascend_model::dequeue(queue_));
  }
  // These name one leg of a tensor's way through a TQueBind from VECIN to VECOUT.
  template <TPosition Source, TPosition Target, typename T>
  bool EnQue(const LocalTensor<T>& tensor, ASCEND_CALLER) {
    ascend_model::enter("EnQue", site);
    ascend_model::enqueue(queue_, tensor.view, Source == TPosition::GM ? PIPE_MTE2 : PIPE_V);
    return true;
  }
  template <TPosition Source, TPosition Target, typename T>
  LocalTensor<T> DeQue(ASCEND_CALLER) {
    ascend_model::enter("DeQue", site);
    return LocalTensor<T>(ascend_model::dequeue(queue_, Target == TPosition::GM ? PIPE_MTE3 : PIPE_V));
  }
  template <typename T>
  void FreeTensor(LocalTensor<T>& tensor, ASCEND_CALLER) {
    ascend_model::enter("FreeTensor", site);
    ascend_model::release(queue_, tensor.view);
  }
  bool HasTensorInQue(ASCEND_CALLER) {
    ascend_model::enter("HasTensorInQue", site);
    return ascend_model::has_queued(queue_);
  }

 private:
  friend class TPipe;
  int32_t queue_ = -1;
};

template <TPosition Position, int32_t Depth>
class TQue : public TQueBind<Position == TPosition::VECIN ? TPosition::GM : Position,
                             Position == TPosition::VECOUT ? TPosition::GM : Position, Depth> {};

template <TPosition Position = TPosition::VECCALC>
class TBuf {
 public:
  template <typename T>
  LocalTensor<T> Get(ASCEND_CALLER) {
    return GetWithOffset<T>(-1, 0, site);
  }
  template <typename T>
  LocalTensor<T> Get(uint32_t count, ASCEND_CALLER) {
    return GetWithOffset<T>(count, 0, site);
  }
  template <typename T>
  LocalTensor<T> GetWithOffset(int64_t count, int64_t bytes, ASCEND_CALLER) {
    ascend_model::enter("TBuf::Get", site);
    return LocalTensor<T>(ascend_model::scratch(buffer_, bytes, count * int64_t{sizeof(T)}));
  }
  // On the device it inherits these from the queues.
  template <typename T>
  LocalTensor<T> AllocTensor(ASCEND_CALLER) {
    return Get<T>(site);
  }
  template <typename T>
  void FreeTensor(LocalTensor<T>& /*tensor*/) {}

 private:
  friend class TPipe;
  int32_t buffer_ = -1;
};

class TPipe {
 public:
  TPipe(ASCEND_CALLER) {
    ascend_model::enter("TPipe", site);
    ascend_model::open_pipe(this);
  }
  TPipe(const TPipe&) = delete;
  TPipe& operator=(const TPipe&) = delete;
  ~TPipe() { Destroy(); }

  template <TPosition From, TPosition To, int32_t Depth>
  bool InitBuffer(TQueBind<From, To, Depth>& queue, int64_t buffers, int64_t bytes, ASCEND_CALLER) {
    ascend_model::enter("InitBuffer", site);
    queue.queue_ = ascend_model::init_queue(From, To, Depth, buffers, bytes);
    return true;
  }
  template <TPosition Position>
  bool InitBuffer(TBuf<Position>& buffer, int64_t bytes, ASCEND_CALLER) {
    ascend_model::enter("InitBuffer", site);
    buffer.buffer_ = ascend_model::init_scratch(bytes);
    return true;
  }
  void Reset() { ascend_model::reset_pipe(); }
  void Destroy() { ascend_model::close_pipe(this); }

  TEventID FetchEventID(HardEvent event) { return ascend_model::free_event(event, false); }
  template <HardEvent Event>
  TEventID FetchEventID() {
    return FetchEventID(Event);
  }
  template <HardEvent Event>
  TEventID AllocEventID() {
    return ascend_model::free_event(Event, true);
  }
  template <HardEvent Event>
  void ReleaseEventID(TEventID id) {
    ascend_model::release_event(Event, id);
  }
};

template <HardEvent Event>
void SetFlag(int32_t id, ASCEND_CALLER) {
  ascend_model::enter("SetFlag", site);
  ascend_model::set_flag(Event, id);
}
template <HardEvent Event>
void WaitFlag(int32_t id, ASCEND_CALLER) {
  ascend_model::enter("WaitFlag", site);
  ascend_model::wait_flag(Event, id);
}
template <pipe_t Pipe>
void PipeBarrier() {
  ascend_model::barrier(Pipe);
}

}  // namespace AscendC

inline AscendC::TPipe* GetTPipePtr() {
  return static_cast<AscendC::TPipe*>(ascend_model::current_pipe());
}
inline void pipe_barrier(pipe_t pipe) {
  ascend_model::barrier(pipe);
}

inline void set_flag(pipe_t from, pipe_t to, int32_t id, ASCEND_CALLER) {
  ascend_model::enter("set_flag", site);
  ascend_model::set_flag(static_cast<AscendC::HardEvent>(from * int{PIPE_ALL} + to), id);
}
inline void wait_flag(pipe_t from, pipe_t to, int32_t id, ASCEND_CALLER) {
  ascend_model::enter("wait_flag", site);
  ascend_model::wait_flag(static_cast<AscendC::HardEvent>(from * int{PIPE_ALL} + to), id);
}

namespace AscendC {
using ::GetTPipePtr;
}
