// Writes the source of an expression kernel's loop.
#pragma once

#include "sdk/jit/expression/translation.h"

namespace opwright::sdk::expression {

// Its library has no op, and only a loop. The functor has eight bytes for each attr.
std::string source_for(const Definition& definition, const Signature& signature,
                       const Translation& translation, bool for_gpu);

// Whether the CPU's loop covers whole dense inputs of the fixed shapes, with no engine around it.
bool has_fixed_loop(const Definition& definition, const Translation& translation);

}  // namespace opwright::sdk::expression
