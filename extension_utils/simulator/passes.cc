#include "extension_utils/simulator/passes.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "extension_utils/simulator/tokens.h"

namespace opwright::extension_utils {
namespace {

struct Body {
  size_t open;
  bool is_devices_too;
};

// Those that the host can run: by where each starts, and how many start there before it.
std::map<std::pair<std::string, int>, Body> host_bodies_in(const Tokens& tokens) {
  std::map<std::pair<std::string, int>, Body> bodies;
  std::map<std::string, int> counts;
  for (size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at] != "{" ||
        !tokens.is_any(at - 1, {")", "const", "noexcept", "override", "final"}))
      continue;
    const size_t start = tokens.statement_start(at);
    const auto has = [&](size_t end, std::string_view word) {
      return std::ranges::any_of(std::views::iota(start, end),
                                 [&](size_t i) { return tokens[i] == word; });
    };
    const bool is_devices = has(tokens.partner(at), "__device__");
    const bool is_hosts = !has(at, "constexpr") && !has(at, "__global__") &&
                          (!is_devices || (has(at, "__host__") && has(at, "__device__")));
    const std::string location = tokens.location(at);
    if (is_hosts) bodies[{location, counts[location]++}] = {at, is_devices};
    at = tokens.partner(at);
  }
  return bodies;
}

}  // namespace

std::string merge_passes(std::string_view for_device, std::string_view for_host) {
  Tokens device(for_device);
  const Tokens host(for_host);
  const auto theirs = host_bodies_in(host);
  for (const auto& [place, body] : host_bodies_in(device)) {
    const auto found = theirs.find(place);
    if (found == theirs.end()) continue;
    const size_t open = found->second.open;
    const size_t close = device.partner(body.open);
    if (!body.is_devices_too) {
      device.replace_span(body.open, close, std::string(host.span(open, host.partner(open))));
    } else if (const std::string text = host.joined(open, host.partner(open) + 1);
               text != device.joined(body.open, close + 1)) {
      std::string branch = " if (! ::opwright::simulator::is_in_kernel()) ";
      device.insert_after(body.open, branch.append(text).append(" else {"));
      device.insert_after(close, "}");
    }
  }
  return device.edited();
}

}  // namespace opwright::extension_utils
