#include "sdk/checking/worker/messages.h"

#include <opwright/creation.h>
#include <poll.h>
#include <sched.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstring>

#include "sdk/checking/cases/inputs.h"
#include "sdk/checking/nested_tensors.h"
#include "sdk/core/errors.h"

namespace opwright::sdk {
namespace {

void put_bytes(std::string& bytes, const void* data, size_t size) {
  bytes.append(static_cast<const char*>(data), size);
}

void put(std::string& bytes, const OwValue& value, bool with_layout) {
  put_bytes(bytes, &value, sizeof value);
  if (value.kind == OW_VALUE_STRING) put_bytes(bytes, value.text, value.size);
  if (value.kind == OW_VALUE_LIST) {
    for (const OwValue& item : tensors_of(value)) put(bytes, item, with_layout);
  }
  if (value.kind != OW_VALUE_TENSOR) return;
  const Tensor& tensor = detail::tensor_in(value);
  const Tensor dense = tensor.contiguous();
  const Dims strides = (with_layout ? tensor : dense).strides();
  const int64_t offset = with_layout ? offset_of(tensor) : 0;
  for (const OwValue& part : Values::of(tensor.dtype(), tensor.dims(), strides, offset))
    put(bytes, part, false);
  put_bytes(bytes, dense.data(), dense.numel() * size_of(dense.dtype()));
}

std::string encode_values(const Values& values, bool with_layout) {
  std::string bytes;
  for (const OwValue& value : values) put(bytes, value, with_layout);
  return bytes;
}

// A kernel may have corrupted the worker that wrote these bytes.
const char* take_bytes(std::string_view& bytes, size_t size) {
  if (size > bytes.size()) fail(OW_ERROR_RUNTIME, "a message is cut short");
  return std::exchange(bytes, bytes.substr(size)).data();
}

Shape shape_in(const OwValue& list) {
  Shape shape;
  for (const OwValue& size : tensors_of(list)) shape.push_back(size.integer);
  return shape;
}

void take(std::string_view& bytes, Values& values) {
  OwValue value{};
  std::memcpy(&value, take_bytes(bytes, sizeof value), sizeof value);
  if (value.kind == OW_VALUE_STRING) value.text = take_bytes(bytes, value.size);
  if (value.kind == OW_VALUE_NONE) value.tensor = nullptr;
  if (value.kind > OW_VALUE_LIST) fail(OW_ERROR_RUNTIME, "a message is garbled");
  if (value.kind != OW_VALUE_LIST && value.kind != OW_VALUE_TENSOR) return values.push_copy(value);
  Values parts;
  while (parts.size() < (value.kind == OW_VALUE_LIST ? value.size : 4)) take(bytes, parts);
  if (value.kind == OW_VALUE_LIST) return values.push_list(std::move(parts));

  Tensor dense = empty(shape_in(parts[1]), static_cast<DataType>(parts[0].integer));
  const size_t size = dense.numel() * size_of(dense.dtype());
  std::memcpy(dense.data(), take_bytes(bytes, size), size);
  const Shape strides = shape_in(parts[2]);
  const bool as_it_is = dense.strides() == strides && parts[3].integer == 0;
  values.push_tensor(as_it_is ? std::move(dense) : lay_out(dense, strides, parts[3].integer));
}

Values decode_values(std::string_view bytes, size_t count) {
  Values values;
  while (values.size() < count) take(bytes, values);
  return values;
}

std::string text_of(const OwValue& value) {
  return value.kind == OW_VALUE_STRING ? std::string(value.text, value.size) : std::string();
}

Transfer receive_bytes(int socket, void* data, size_t size, Deadline deadline) {
  for (size_t done = 0; done < size;) {
    if (deadline != Deadline::max()) {
      const auto left =
          std::chrono::ceil<std::chrono::milliseconds>(deadline - Deadline::clock::now());
      pollfd wanted{socket, POLLIN, 0};
      const int ready =
          poll(&wanted, 1, static_cast<int>(std::clamp<int64_t>(left.count(), 0, INT32_MAX)));
      if (ready == 0) return Transfer::kLate;
      if (ready < 0) continue;
    }
    const ssize_t count =
        TEMP_FAILURE_RETRY(recv(socket, static_cast<char*>(data) + done, size - done, 0));
    if (count <= 0) return Transfer::kClosed;
    done += count;
  }
  return Transfer::kDone;
}

}  // namespace

std::string encode(const Request& request) {
  return encode_values(
      Values::of(request.library, request.op, request.backend, request.written, request.arguments,
                 request.destinations, static_cast<int>(request.guards), request.one_range,
                 request.infers, request.replays, request.device, request.reverses_threads),
      true);
}

Request decode_request(std::string_view bytes) {
  const Values values = decode_values(bytes, 12);
  std::vector<std::string> written;
  for (const OwValue& name : tensors_of(values[3])) written.push_back(text_of(name));
  return {text_of(values[0]),
          text_of(values[1]),
          text_of(values[10]),
          text_of(values[2]),
          written,
          items_of(values[4]),
          items_of(values[5]),
          static_cast<Guards>(values[6].integer),
          values[7].integer != 0,
          values[8].integer != 0,
          values[9].integer != 0,
          values[11].integer != 0};
}

std::string encode(const Reply& reply) {
  return encode_values(
      Values::of(reply.fault ? static_cast<int>(*reply.fault) : -1, reply.error_kind, reply.message,
                 reply.outputs, reply.inputs, reply.shapes, reply.dtypes),
      false);
}

Reply decode_reply(std::string_view bytes) {
  const Values values = decode_values(bytes, 7);
  const int64_t fault = std::min<int64_t>(values[0].integer, static_cast<int64_t>(Fault::kThreads));
  return {fault < 0 ? std::nullopt : std::optional(static_cast<Fault>(fault)),
          static_cast<int32_t>(values[1].integer),
          text_of(values[2]),
          items_of(values[3]),
          items_of(values[4]),
          items_of(values[5]),
          items_of(values[6])};
}

void ClockStop::toggle(bool /*stops*/) { send_frame(kWorkerSocket, ""); }

void spin_until_readable(int socket) {
  const Deadline end = Deadline::clock::now() + std::chrono::microseconds(200);
  for (pollfd wanted{socket, POLLIN, 0}; poll(&wanted, 1, 0) == 0 && Deadline::clock::now() < end;)
    sched_yield();
}

Transfer send_frame(int socket, std::string_view bytes) {
  const uint64_t length = bytes.size();
  std::string_view header(reinterpret_cast<const char*>(&length), sizeof length);
  while (!header.empty() || !bytes.empty()) {
    iovec parts[] = {{const_cast<char*>(header.data()), header.size()},
                     {const_cast<char*>(bytes.data()), bytes.size()}};
    msghdr message{};
    message.msg_iov = parts;
    message.msg_iovlen = std::size(parts);
    const ssize_t count = TEMP_FAILURE_RETRY(sendmsg(socket, &message, MSG_NOSIGNAL));
    if (count < 0) return Transfer::kClosed;
    const size_t of_header = std::min<size_t>(count, header.size());
    header.remove_prefix(of_header);
    bytes.remove_prefix(count - of_header);
  }
  return Transfer::kDone;
}

Transfer receive_frame(int socket, std::string& bytes, Deadline deadline) {
  LastWords words{};
  Transfer result = receive_bytes(socket, &words.mark, sizeof words.mark, deadline);
  if (result != Transfer::kDone) return result;
  if (words.mark != LastWords::kMark) {
    bytes.resize(words.mark);
    return receive_bytes(socket, bytes.data(), bytes.size(), deadline);
  }
  result = receive_bytes(socket, &words.fault, sizeof words - sizeof words.mark, deadline);
  bytes = encode(
      Reply{.fault = words.fault, .message = {words.text, strnlen(words.text, sizeof words.text)}});
  return result;
}

}  // namespace opwright::sdk
