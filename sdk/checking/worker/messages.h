// What the checker and its worker say to each other.
#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "sdk/checking/findings.h"

namespace opwright::sdk {

// The worker's end of the socket.
inline constexpr int kWorkerSocket = 3;

// Each run of a case has its own pattern for fresh memory, and its own end against a guard page.
enum class Guards : uint8_t { kNone, kAtEnd, kAtStart };
// All ones is a NaN, and the other a large number, so that either spoils a result that reads it.
constexpr uint8_t pattern_of(Guards guards) { return guards == Guards::kAtEnd ? 0xff : 0x5a; }

struct Request {
  std::string library;
  std::string op;      // "relu" or "relu.grad"
  std::string device;  // "cpu" or "cuda:0"
  std::string backend;
  std::vector<std::string> written;  // the inputs that may be
  Values arguments;                  // their strides and offsets are kept
  Values destinations = {};          // for `out=`, if any; only their layouts count
  Guards guards = Guards::kNone;
  bool one_range = false;
  bool infers = false;
  // The call is captured as a CUDA graph before its inputs hold their values, and then replayed.
  bool replays = false;
  bool reverses_threads = false;
};

struct Reply {
  std::optional<Fault> fault = std::nullopt;
  int32_t error_kind = 0;  // with kRaised; 0 if the op could not even be loaded
  std::string message = {};
  Values outputs = {};
  Values inputs = {};  // afterwards; NONE for those that may not be written
  // What the op's infer functions give: a list, the text of an error, or NONE if there is none.
  Values shapes = {};
  Values dtypes = {};
};

std::string encode(const Request& request);
std::string encode(const Reply& reply);
Request decode_request(std::string_view bytes);
Reply decode_reply(std::string_view bytes);

// A frame is its length and its bytes. A dying worker sends LastWords in place of one.
struct LastWords {
  static constexpr uint64_t kMark = UINT64_MAX;
  uint64_t mark = kMark;
  Fault fault;
  char text[247];
};

// While one lives, the worker's time is not the kernel's. An empty frame stops the checker's clock,
// and the next restarts it.
struct ClockStop {
  ClockStop() { toggle(true); }
  ClockStop(const ClockStop&) = delete;
  ClockStop& operator=(const ClockStop&) = delete;
  ~ClockStop() { toggle(false); }

  static void toggle(bool stops);
};

using Deadline = std::chrono::steady_clock::time_point;
enum class Transfer : uint8_t { kDone, kClosed, kLate };

// Most answers come sooner than a sleeping process could be woken.
void spin_until_readable(int socket);

Transfer send_frame(int socket, std::string_view bytes);
// Last words come as an encoded Reply.
Transfer receive_frame(int socket, std::string& bytes, Deadline deadline = Deadline::max());

}  // namespace opwright::sdk
