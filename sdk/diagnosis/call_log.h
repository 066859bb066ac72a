// Spells calls for OPWRIGHT_DUMP_ARGS.
#pragma once

#include "sdk/core/op.h"

namespace opwright::sdk {

// Level 1 has the op's name alone, 2 adds layouts, dtypes and attrs, and 3 the first values.
std::string spell_call(const Schema& schema, const Values& arguments, int level);
std::string spell_results(const Schema& schema, const Values& outputs, int level);

}  // namespace opwright::sdk
