#include "extension_utils/simulator/rewrite.h"

#include <algorithm>
#include <set>

#include "extension_utils/build_error.h"
#include "extension_utils/simulator/tokens.h"

namespace opwright::extension_utils {
namespace {

template <typename... Pieces>
std::string cat(const Pieces&... pieces) {
  std::string text;
  (text.append(pieces), ...);
  return text;
}

constexpr const char* kSimulator = " ::opwright::simulator::";

class Rewriter {
 public:
  explicit Rewriter(std::string_view source) : tokens_(source) {}

  std::string run() {
    for (size_t at = 0; at < tokens_.size(); ++at) {
      const std::string_view text = tokens_[at];
      if (text == "{") scopes_.push_back(at);
      if (text == "}" && scopes_.size() > 1) scopes_.pop_back();
      if (text == "<" && tokens_.spell(at, "<<<") && tokens_[at - 1] != "operator")
        rewrite_launch(at);
      if (at < device_end_ && tokens_.is_any(at, {"asm", "__asm", "__asm__"}))
        refuse_if_reached(at);
      if (at < device_end_ && tokens_.is_any(at, {"memcpy", "memset"})) watch_call(at);
      if (text.starts_with("__")) rewrite_qualifier(at);
    }
    return tokens_.edited();
  }

 private:
  [[noreturn]] void refuse(size_t at, const char* reason) const {
    throw BuildError(cat(tokens_.location(at), ": error: ", reason));
  }

  // Past the token at `at`, and all that it encloses.
  size_t next(size_t at) const {
    return (tokens_.is_any(at, {"(", "[", "{"}) ? tokens_.partner(at) : at) + 1;
  }

  void rewrite_qualifier(size_t at) {
    if (tokens_[at] == "__global__") {
      // The opt-in to more shared memory names the kernel by its address.
      tokens_.replace(at, "__attribute__((noinline, noipa))");
      if (const size_t body = note_device_code(at)) rewrite_kernel(at, body);
    } else if (tokens_[at] == "__shared__") {
      rewrite_shared(at);
    } else if (tokens_.is_any(at, {"__launch_bounds__", "__maxnreg__"})) {
      tokens_.erase(at, next(at + 1));
    } else if (tokens_.is_any(at, {"__device__", "__host__", "__constant__", "__managed__",
                                   "__grid_constant__"}) ||
               (tokens_[at] == "__noinline__" && !tokens_.is_any(at - 1, {"(", ",", ":"}))) {
      if (tokens_[at] == "__device__") note_device_code(at);
      tokens_.erase(at, at + 1);
    }
  }

  // Gives the `{` of the declaration that `qualifier` is in, or 0 if it has none.
  size_t note_device_code(size_t qualifier) {
    size_t at = qualifier;
    while (!tokens_.is_any(at, {"{", ";", ""})) at = next(at);
    if (tokens_[at] != "{") return 0;
    device_end_ = std::max(device_end_, tokens_.partner(at));
    return at;
  }

  // A call of the kernel then runs its body once for each thread, on a copy of the parameters.
  void rewrite_kernel(size_t qualifier, size_t body) {
    std::string bounds = "()";
    for (size_t at = tokens_.statement_start(qualifier); at < body; at = next(at)) {
      if (tokens_[at] == "__launch_bounds__") bounds = tokens_.joined(at + 1, next(at + 1));
    }
    tokens_.insert_after(body, cat(kSimulator, "run_grid(__func__,", kSimulator, "most_threads",
                                   bounds, ", [=]() mutable {"));
    tokens_.replace(tokens_.partner(body), cat(";", kSimulator, "reach_end(); }); }"));
  }

  size_t start_of_template_arguments(size_t close) const {
    for (size_t at = close, depth = 0; !tokens_.is_any(at, {";", ""}); --at) {
      if (tokens_.is_any(at, {")", "]", "}"})) at = tokens_.partner(at);
      // Two `<` never both open a list, and are a shift.
      const bool is_operator = tokens_.spell(at - 1, "<<") || tokens_.spell(at, "<<") ||
                               tokens_.spell(at - 1, "->") || tokens_[at + 1] == "=";
      if (tokens_[at] == ">" && (at == close || !is_operator)) ++depth;
      if (tokens_[at] == "<" && !is_operator && --depth == 0) return at;
    }
    refuse(close, "the simulator cannot tell where this kernel's template arguments begin");
  }

  bool ends_an_operand(size_t at) const {
    return tokens_[at] == ">" ||
           (tokens_.is_name(at) && !tokens_.is_any(at, {"else", "return", "do"}));
  }

  // Of the expression that ends before `end`.
  size_t start_of_callee(size_t end) const {
    size_t at = end;
    if (tokens_[at - 1] == ")") {
      at = tokens_.partner(at - 1);
      return ends_an_operand(at - 1) ? start_of_callee(at) : at;
    }
    while (tokens_[at - 1] == "]") at = tokens_.partner(at - 1);
    if (tokens_[at - 1] == ">") at = start_of_template_arguments(at - 1);
    if (!tokens_.is_name(--at)) refuse(end, "the simulator cannot tell which kernel this launches");
    if (tokens_[at - 1] == "template") --at;
    if (tokens_[at - 1] == ".") return start_of_callee(at - 1);
    if (tokens_.spell(at - 2, "->")) return start_of_callee(at - 2);
    if (!tokens_.spell(at - 2, "::")) return at;
    return ends_an_operand(at - 3) ? start_of_callee(at - 2) : at - 2;
  }

  // kernel<<<grid>>>(arguments) becomes (Launch(grid), kernel(arguments)).
  void rewrite_launch(size_t open) {
    if (open < device_end_) refuse(open, "the simulator does not have dynamic parallelism");
    size_t close = open + 3;
    for (; !tokens_.spell(close, ">>>("); close = next(close)) {
      if (tokens_.is_any(close, {";", ""}))
        refuse(open, "this launch has no >>> before its arguments");
    }
    const size_t callee = start_of_callee(open);
    tokens_.replace(callee, cat("(", kSimulator, "Launch("));
    tokens_.erase(callee + 1, open + 3);
    tokens_.replace(close, cat("), ", tokens_.joined(callee, open)));
    tokens_.erase(close + 1, close + 3);
    tokens_.insert_after(tokens_.partner(close + 3), ")");
  }

  // The declaration becomes a typedef, and each name a reference to memory of this OS thread's,
  // which runs one block at a time.
  void rewrite_shared(size_t qualifier) {
    size_t at = tokens_.statement_start(qualifier);
    for (size_t label = at; label < qualifier; ++label) {
      if (tokens_[label] == ":" && tokens_[label - 1] != ":" && tokens_[label + 1] != ":")
        at = label + 1;
    }
    const size_t begin = at;
    bool is_dynamic = false;
    std::vector<size_t> names;
    size_t last = 0;
    for (int angles = 0; !tokens_.is_any(last, {";"}) || last < begin; at = next(at)) {
      if (at >= tokens_.size()) refuse(qualifier, "this declaration has no end");
      is_dynamic |= tokens_[at] == "extern";
      if (tokens_.is_any(at, {"static", "extern", "__shared__", "__device__"})) {
        tokens_.erase(at, at + 1);
      } else if (angles == 0 && tokens_.is_any(at, {"alignas", "__attribute__"}) &&
                 !tokens_.is_any(at - 1, {"struct", "union"})) {
        tokens_.erase(at, next(at + 1));
        ++at;
      } else {
        if (angles == 0 && last >= begin && tokens_.is_name(last) &&
            tokens_.is_any(at, {"[", ",", ";"}))
          names.push_back(last);
        const bool is_operator =
            tokens_.spell(at, "<<") || tokens_.spell(at - 1, "<<") || tokens_[at + 1] == "=";
        if (!is_operator)
          angles += tokens_[at] == "<" ? 1 : tokens_[at] == ">" && angles > 0 ? -1 : 0;
        last = at;
      }
    }
    if (names.empty()) refuse(qualifier, "the simulator cannot find the name in this declaration");
    tokens_.insert_before(begin, "typedef ");
    for (const size_t name : names) {
      const std::string_view text = tokens_[name];
      const std::string type = cat("ow_shared_", text);
      tokens_.replace(name, type);
      if (is_dynamic && !declared_.emplace(scopes_.back(), text).second) continue;
      tokens_.insert_after(
          last, cat(" static thread_local ", type, "& ", text, " = *static_cast<", type, "*>(",
                    kSimulator,
                    is_dynamic ? "dynamic_shared());"
                               : cat("shared(\"", text, "\", sizeof(", type, ")));")));
    }
  }

  void watch_call(size_t name) {
    if (tokens_[name + 1] != "(" || tokens_.is_any(name - 1, {".", ">"})) return;
    if (tokens_.spell(name - 2, "::") && tokens_.is_name(name - 3)) {
      if (tokens_[name - 3] != "std") return;
      tokens_.erase(name - 3, name);
    }
    tokens_.replace(name, cat("__tsan_", tokens_[name]));
  }

  // Shared headers often hold PTX that a given op never uses.
  void refuse_if_reached(size_t keyword) {
    size_t open = keyword + 1;
    while (tokens_.is_name(open)) ++open;
    if (tokens_[open + 1] == "\"\"" && tokens_.is_any(open + 2, {":", ")"})) return;
    tokens_.replace(keyword, cat(kSimulator, "inline_ptx()"));
    tokens_.erase(keyword + 1, next(open));
  }

  Tokens tokens_;
  size_t device_end_ = 0;
  std::vector<size_t> scopes_{0};
  std::set<std::pair<size_t, std::string_view>> declared_;  // dynamic shared memory, by scope
};

}  // namespace

std::string rewrite_for_simulator(std::string_view preprocessed) {
  return Rewriter(preprocessed).run();
}

}  // namespace opwright::extension_utils
