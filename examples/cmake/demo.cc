// Builds, loads, calls and checks ops, with no Python.
#include <opwright/ops.h>

#include <iostream>

#include "sdk/checking/check.h"
#include "sdk/jit/load.h"

namespace ow = opwright;
namespace sdk = opwright::sdk;

int main() try {
  // CMake built the one, and the other is built now, unless the cache has it.
  const sdk::Op& relu = sdk::load_library(RELU_LIBRARY).op("custom_relu");
  const sdk::Op& silu = sdk::load({.name = "silu", .sources = {SILU_SOURCE}}).op("custom_silu");

  const ow::Tensor y = relu(ow::arange(-2.0, 3.0)).tensor();
  std::cout << "the sum of relu is " << *ow::sum(y).cast(ow::DataType::INT32).data<int>() << '\n';

  bool all_passed = true;
  for (const auto& report :
       {sdk::check_op(relu, "relu"), sdk::check_op(silu, "silu"), sdk::check_grad(silu)}) {
    std::cout << report.message() << '\n';
    all_passed &= report.passed();
  }
  return all_passed ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
