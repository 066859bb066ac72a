#include "sdk/core/deliveries.h"

#include <algorithm>

#include "sdk/core/overlap.h"

namespace opwright::sdk {

void Deliveries::add(const Tensor& destination, const Tensor& source) {
  if (!is_same_view(destination, source)) copies_.push_back({destination, source});
}

void Deliveries::run(std::span<OwValue> bystanders) {
  const auto protect = [&](Tensor& tensor) {
    const auto overwrites = [&](const Copy& copy) { return may_overlap(copy.destination, tensor); };
    if (std::ranges::any_of(copies_, overwrites)) tensor = tensor.clone();
  };
  for (Copy& copy : copies_) protect(copy.source);
  for (OwValue& value : bystanders) {
    for (OwValue& slot : tensors_of(value)) protect(detail::tensor_in(slot));
  }
  for (Copy& copy : copies_) copy.destination.copy_(copy.source);
}

}  // namespace opwright::sdk
