// The one header that an op needs. Every build pays for what is included here, so the engines, the
// built-in ops, Eigen and heavy standard headers are opt-in.
#pragma once

#include <opwright/context.h>     // IWYU pragma: export
#include <opwright/creation.h>    // IWYU pragma: export
#include <opwright/dispatch.h>    // IWYU pragma: export
#include <opwright/op_builder.h>  // IWYU pragma: export
#include <opwright/parallel.h>    // IWYU pragma: export
