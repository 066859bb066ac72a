// What the simulator has seen go wrong, and not yet raised.
#pragma once

#include <opwright/abi.h>

#include <optional>
#include <string>

namespace opwright::sdk::simulator {

struct Fault {
  OwErrorKind kind;
  std::string message;
};

// As on a GPU, a fault fails all later work, here until its call has raised it.
inline thread_local std::optional<Fault> pending_fault;

inline void note(Fault fault) {
  if (!pending_fault) pending_fault = std::move(fault);
}

}  // namespace opwright::sdk::simulator
