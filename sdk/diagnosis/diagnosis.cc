#include "sdk/diagnosis/diagnosis.h"

#include <cstdio>

#include "sdk/core/fork_safe_mutex.h"
#include "sdk/core/library.h"
#include "sdk/diagnosis/session.h"

namespace opwright::sdk {
namespace {

struct Sessions {
  ForkSafeMutex<Sessions> mutex;
  std::vector<std::shared_ptr<Session>> open;
};

Sessions& sessions() {
  static auto* const all = new Sessions;
  return *all;
}

Values intercept(const Op& op, Values& arguments, const Values* out) {
  // A reference that is a function may call ops itself.
  thread_local bool is_inside = false;
  std::shared_ptr<Session> session;
  if (!is_inside) {
    const std::scoped_lock lock(sessions().mutex);
    if (!sessions().open.empty()) session = sessions().open.back();
  }
  if (!session) return op.run(arguments, out);
  struct Inside {
    Inside() { is_inside = true; }
    ~Inside() { is_inside = false; }
  } const inside;
  return session->call(op, arguments, out);
}

std::atomic<bool> is_environment_taken = false;

void start_from_environment() {
  if (is_environment_taken) return;
  static DiagnosisScope* const scope = [] {
    DiagnosisOptions options = take_diagnosis_from_environment();
    const bool is_off =
        options.fallback.empty() && options.autocompare.empty() && options.dump_args.empty();
    return is_off ? nullptr : new DiagnosisScope(std::move(options));
  }();
  if (scope == nullptr) return;
  [[maybe_unused]] static const int once = std::atexit([] {
    for (const std::string& line : scope->summary())
      std::fprintf(stderr, "opwright: %s\n", line.c_str());
  });
}

const bool kReadsEnvironment = (before_loading = start_from_environment) != nullptr;

}  // namespace

DiagnosisOptions take_diagnosis_from_environment() {
  is_environment_taken = true;
  const auto value_of = [](const char* name) {
    const char* const value = std::getenv(name);
    return value != nullptr ? value : "";
  };
  return {value_of("OPWRIGHT_FALLBACK"), value_of("OPWRIGHT_AUTOCOMPARE"),
          value_of("OPWRIGHT_DUMP_ARGS")};
}

DiagnosisScope::DiagnosisScope(DiagnosisOptions options)
    : session_(std::make_shared<Session>(std::move(options))) {
  const std::scoped_lock lock(sessions().mutex);
  sessions().open.push_back(session_);
  Op::interceptor = intercept;
}

DiagnosisScope::~DiagnosisScope() {
  const std::scoped_lock lock(sessions().mutex);
  std::erase(sessions().open, session_);
  if (sessions().open.empty()) Op::interceptor = nullptr;
}

std::map<std::string, DiagnosisScope::Count> DiagnosisScope::counts() const {
  return session_->counts();
}

std::vector<std::string> DiagnosisScope::summary() const { return session_->summary(); }

}  // namespace opwright::sdk
