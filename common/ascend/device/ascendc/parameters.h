#pragma once
#include <cstdint>

enum pipe_t { PIPE_S, PIPE_V, PIPE_MTE2, PIPE_MTE3, PIPE_ALL };
enum event_t { EVENT_ID0, EVENT_ID1, EVENT_ID2, EVENT_ID3, EVENT_ID4, EVENT_ID5, EVENT_ID6, EVENT_ID7 };

// Fields are wider than the device's, so that the model sees a value that the device would cut short.
namespace AscendC {

enum class TPosition { GM, VECIN, VECOUT, VECCALC };
using QuePosition = TPosition;

/// Four times the pipe that sets the flag, plus the pipe that waits for it.
enum class HardEvent {
  S_V = 1,
  S_MTE2 = 2,
  S_MTE3 = 3,
  V_S = 4,
  V_V = 5,
  V_MTE2 = 6,
  V_MTE3 = 7,
  MTE2_S = 8,
  MTE2_V = 9,
  MTE2_MTE3 = 11,
  MTE3_S = 12,
  MTE3_V = 13,
  MTE3_MTE2 = 14
};
using TEventID = int8_t;

enum class RoundMode { CAST_NONE, CAST_RINT, CAST_FLOOR, CAST_CEIL, CAST_ROUND, CAST_TRUNC, CAST_ODD };
enum class CMPMODE { LT, GT, EQ, LE, GE, NE };
enum class SELMODE { VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE, VSEL_TENSOR_TENSOR_MODE };
enum class ReduceType { SUM, MAX, MIN };
enum class ReduceOrder { ORDER_VALUE_INDEX, ORDER_INDEX_VALUE, ORDER_ONLY_VALUE, ORDER_ONLY_INDEX };

enum class MaskMode { NORMAL, COUNTER };

/// DataCopy counts all but blockCount in blocks of 32 B. DataCopyPad counts as for DataCopyExtParams.
struct DataCopyParams {
  DataCopyParams() = default;
  DataCopyParams(int64_t count, int64_t length, int64_t src, int64_t dst)
      : blockCount(count), blockLen(length), srcStride(src), dstStride(dst) {}
  int64_t blockCount = 1, blockLen = 0;
  // CANN has an older and a newer name for each.
  union {
    int64_t srcStride = 0;
    int64_t srcGap;
  };
  union {
    int64_t dstStride = 0;
    int64_t dstGap;
  };
};

/// paddingValue has the bits of an element.
struct DataCopyPadParams {
  DataCopyPadParams() = default;
  DataCopyPadParams(bool pad, int64_t left, int64_t right, uint64_t value)
      : isPad(pad), leftPadding(left), rightPadding(right), paddingValue(value) {}
  bool isPad = false;
  int64_t leftPadding = 0, rightPadding = 0;
  uint64_t paddingValue = 0;
};

struct DataCopyExtParams {
  DataCopyExtParams() = default;
  DataCopyExtParams(int64_t count, int64_t length, int64_t srcGap, int64_t dstGap, int64_t reserved)
      : blockCount(count), blockLen(length), srcStride(srcGap), dstStride(dstGap), rsv(reserved) {}
  int64_t blockCount = 1, blockLen = 0, srcStride = 0, dstStride = 0, rsv = 0;
};

template <typename T>
struct DataCopyPadExtParams {
  DataCopyPadExtParams() = default;
  DataCopyPadExtParams(bool pad, int64_t left, int64_t right, T value)
      : isPad(pad), leftPadding(left), rightPadding(right), paddingValue(value) {}
  bool isPad = false;
  int64_t leftPadding = 0, rightPadding = 0;
  T paddingValue{};
};

struct BinaryRepeatParams {
  BinaryRepeatParams() = default;
  BinaryRepeatParams(int64_t dstBlk, int64_t src0Blk, int64_t src1Blk, int64_t dstRep, int64_t src0Rep,
                     int64_t src1Rep)
      : dstBlkStride(dstBlk),
        src0BlkStride(src0Blk),
        src1BlkStride(src1Blk),
        dstRepStride(dstRep),
        src0RepStride(src0Rep),
        src1RepStride(src1Rep) {}
  int64_t dstBlkStride = 1, src0BlkStride = 1, src1BlkStride = 1;
  int64_t dstRepStride = 8, src0RepStride = 8, src1RepStride = 8;
};

struct UnaryRepeatParams {
  UnaryRepeatParams() = default;
  UnaryRepeatParams(int64_t dstBlk, int64_t srcBlk, int64_t dstRep, int64_t srcRep)
      : dstBlkStride(dstBlk), srcBlkStride(srcBlk), dstRepStride(dstRep), srcRepStride(srcRep) {}
  int64_t dstBlkStride = 1, srcBlkStride = 1, dstRepStride = 8, srcRepStride = 8;
};

struct CopyRepeatParams {
  CopyRepeatParams() = default;
  CopyRepeatParams(int64_t dstBlk, int64_t srcBlk, int64_t dstRep, int64_t srcRep)
      : dstStride(dstBlk), srcStride(srcBlk), dstRepeatSize(dstRep), srcRepeatSize(srcRep) {}
  int64_t dstStride = 1, srcStride = 1, dstRepeatSize = 8, srcRepeatSize = 8;
};

struct GatherMaskParams {
  GatherMaskParams() = default;
  GatherMaskParams(int64_t srcBlk, int64_t repeats, int64_t srcRep, int64_t patternRep)
      : src0BlockStride(srcBlk),
        repeatTimes(repeats),
        src0RepeatStride(srcRep),
        src1RepeatStride(patternRep) {}
  int64_t src0BlockStride = 1, repeatTimes = 0, src0RepeatStride = 8, src1RepeatStride = 8;
};

struct BrcbRepeatParams {
  BrcbRepeatParams() = default;
  BrcbRepeatParams(int64_t dstBlk, int64_t dstRep) : dstBlkStride(dstBlk), dstRepStride(dstRep) {}
  int64_t dstBlkStride = 1, dstRepStride = 8;
};

inline constexpr int32_t NCHW_CONV_ADDR_LIST_SIZE = 16;

struct TransDataTo5HDParams {
  TransDataTo5HDParams() = default;
  TransDataTo5HDParams(bool dstHigh, bool srcHigh, int64_t repeats, int64_t dstRep, int64_t srcRep)
      : dstHighHalf(dstHigh),
        srcHighHalf(srcHigh),
        repeatTimes(repeats),
        dstRepStride(dstRep),
        srcRepStride(srcRep) {}
  bool dstHighHalf = false, srcHighHalf = false;
  int64_t repeatTimes = 1, dstRepStride = 0, srcRepStride = 0;
};

/// `outter` rows of `n` elements, which are `inner` elements apart.
struct SumParams {
  uint32_t outter = 1, inner = 0, n = 0;
};

struct MrgSort4Info {
  MrgSort4Info() = default;
  MrgSort4Info(const uint16_t lengths[4], bool suspend, int64_t valid, int64_t repeats)
      : elementLengths{lengths[0], lengths[1], lengths[2], lengths[3]},
        ifExhaustedSuspension(suspend),
        validBit(valid),
        repeatTimes(repeats) {}
  int64_t elementLengths[4] = {};
  bool ifExhaustedSuspension = false;
  int64_t validBit = 0, repeatTimes = 1;
};

}  // namespace AscendC
