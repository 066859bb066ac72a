// OW_CHECK and OW_THROW, and the passage of exceptions through the C boundary.
#pragma once

#include <opwright/runtime.h>
#include <opwright/value.h>

#include <exception>
#include <iosfwd>
#include <new>

namespace opwright {

// What OW_CHECK, OW_THROW and the runtime throw. Python sees it as OpError.
class __attribute__((visibility("default"))) Error : public std::exception {
 public:
  explicit Error(OwError* owned) noexcept : error_(owned), runtime_(detail::runtime_table) {}
  Error(const Error& other) noexcept
      : std::exception(other), error_(other.share()), runtime_(other.runtime_) {}
  Error& operator=(const Error&) = delete;
  ~Error() override { runtime_->release_error(error_); }

  const char* what() const noexcept override { return error_->message; }
  OwErrorKind kind() const noexcept { return static_cast<OwErrorKind>(error_->kind); }
  // A new reference to the underlying error.
  OwError* share() const noexcept {
    runtime_->retain_error(error_);
    return error_;
  }

 private:
  OwError* error_;
  const OwRuntime* runtime_;
};

namespace detail {

[[noreturn]] OW_HIDDEN OW_COLD inline void raise(OwError* owned) { throw Error(owned); }

inline void check(OwError* status) {
  if (status != nullptr) raise(status);
}

// Call inside `catch (...)`: turns whatever was thrown into a status.
OW_HIDDEN OW_COLD inline OwError* current_error() noexcept {
  int32_t kind = OW_ERROR_FOREIGN;
  const char* message = "an exception that is no std::exception was thrown";
  try {
    throw;
  } catch (const Error& error) {
    return error.share();
  } catch (const std::bad_alloc&) {
    kind = OW_ERROR_MEMORY;
    message = "out of memory";
  } catch (const std::exception& error) {
    message = error.what();  // The caller's handler keeps the exception alive.
  } catch (...) {            // NOLINT(bugprone-empty-catch): the defaults above apply
  }
  const OwValue piece = value_of(message);
  return runtime_table->make_error(kind, nullptr, 0, &piece, 1);
}

template <typename T, typename = void>
inline constexpr bool kIsComplete = false;
template <typename T>
inline constexpr bool kIsComplete<T, decltype(void(sizeof(T)))> = true;

// A piece of a message that only its own operator<< can print.
template <typename T, typename Stream = std::conditional_t<kNever<T>, void, std::ostringstream>>
struct Streamed {
  static_assert(kIsComplete<Stream>, "include <sstream> to put this type in an error message");
  explicit Streamed(const T& source) {
    Stream stream;
    stream << source;
    text = stream.str();
  }
  OwValue as_value() const { return value_of(text); }
  decltype(std::declval<Stream>().str()) text;
};

template <typename T>
using Printable = std::conditional_t<kHasValue<T>, const T&, Streamed<T>>;

template <typename... Pieces>
[[noreturn]] OW_COLD void fail_with(int32_t kind, const char* file, int line,
                                    const Pieces&... pieces) {
  const OwValue values[] = {value_of(pieces)..., OwValue{}};
  raise(runtime().make_error(kind, file, line, values, sizeof...(pieces)));
}

template <typename... Pieces>
[[noreturn]] void fail(int32_t kind, const char* file, int line, const Pieces&... pieces) {
  fail_with(kind, file, line, static_cast<Printable<Pieces>>(pieces)...);
}

// Gives the check macros a call syntax in which the message may be empty.
struct Failure {
  int32_t kind;
  const char* file;
  int line;
  const char* fallback;

  template <typename... Pieces>
  [[noreturn]] void operator()(const Pieces&... pieces) const {
    if constexpr (sizeof...(pieces) == 0) fail(kind, file, line, fallback);
    fail(kind, file, line, pieces...);
  }
};

}  // namespace detail
}  // namespace opwright

#define OW_CHECK_AS(kind, condition, ...)                                    \
  do {                                                                       \
    if (!(condition)) {                                                      \
      ::opwright::detail::Failure{kind, __FILE__, __LINE__,                  \
                                  "check failed: " #condition}(__VA_ARGS__); \
    }                                                                        \
  } while (false)

// The message's pieces are printed one after another.
#define OW_CHECK(condition, ...) OW_CHECK_AS(OW_ERROR_RUNTIME, condition, __VA_ARGS__)
// The same, but Python also sees a ValueError.
#define OW_CHECK_VALUE(condition, ...) OW_CHECK_AS(OW_ERROR_VALUE, condition, __VA_ARGS__)
// The same, but says that the op declines a dtype. Python also sees a TypeError.
#define OW_CHECK_DTYPE(condition, ...) OW_CHECK_AS(OW_ERROR_DTYPE, condition, __VA_ARGS__)

#define OW_THROW(...) \
  ::opwright::detail::Failure{OW_ERROR_RUNTIME, __FILE__, __LINE__, "the kernel threw"}(__VA_ARGS__)
