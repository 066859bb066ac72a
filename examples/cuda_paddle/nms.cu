// Non-maximum suppression of boxes (x, y, width, height) that come best first. The GPU marks each
// pair that overlaps in a bit mask, and the host then sweeps it.
#include "paddle/extension.h"

constexpr int kBits = 64;

__device__ float Overlap(const float* a, const float* b) {
  const float width = max(min(a[0] + a[2], b[0] + b[2]) - max(a[0], b[0]), 0.0F);
  const float height = max(min(a[1] + a[3], b[1] + b[3]) - max(a[1], b[1]), 0.0F);
  return width * height / (a[2] * a[3] + b[2] * b[3] - width * height);
}

__global__ void MarkPairs(const float* boxes, int count, float threshold, uint64_t* mask) {
  __shared__ float others[kBits * 4];
  const int first_other = blockIdx.x * kBits;
  const int other_count = min(count - first_other, kBits);
  if (threadIdx.x < other_count) {
    for (int k = 0; k < 4; ++k)
      others[threadIdx.x * 4 + k] = boxes[(first_other + threadIdx.x) * 4 + k];
  }
  __syncthreads();
  const int box = blockIdx.y * kBits + threadIdx.x;
  if (box >= count) return;
  uint64_t bits = 0;
  for (int i = 0; i < other_count; ++i) {
    if (first_other + i > box && Overlap(boxes + box * 4, others + i * 4) > threshold)
      bits |= uint64_t{1} << i;
  }
  mask[int64_t{box} * gridDim.x + blockIdx.x] = bits;
}

std::vector<paddle::Tensor> Nms(const paddle::Tensor& boxes, float threshold) {
  PD_CHECK(boxes.is_gpu() && boxes.dims().size() == 2 && boxes.shape()[1] == 4,
           "boxes must be N by 4, on a GPU");
  const int count = boxes.shape()[0];
  const int words = (count + kBits - 1) / kBits;
  const float* const corners = boxes.data<float>();
  paddle::Tensor mask = paddle::empty({count, words}, paddle::DataType::UINT64, boxes.place());
  if (count != 0)
    MarkPairs<<<dim3(words, words), kBits, 0, boxes.stream()>>>(corners, count, threshold,
                                                                mask.data<uint64_t>());

  const paddle::Tensor marks = mask.copy_to(paddle::CPUPlace(), true);
  std::vector<uint64_t> removed(words);
  paddle::Tensor kept = paddle::empty({count}, paddle::DataType::INT64, paddle::CPUPlace());
  int64_t size = 0;
  for (int box = 0; box < count; ++box) {
    if (removed[box / kBits] >> box % kBits & 1) continue;
    kept.data<int64_t>()[size++] = box;
    for (int word = 0; word < words; ++word)
      removed[word] |= marks.data<uint64_t>()[int64_t{box} * words + word];
  }
  return {kept.slice(0, size).copy_to(boxes.place(), true)};
}

std::vector<std::vector<int64_t>> NmsShape(const std::vector<int64_t>& /*boxes*/) { return {{-1}}; }
std::vector<paddle::DataType> NmsDtype(paddle::DataType /*boxes*/) {
  return {paddle::DataType::INT64};
}

PD_BUILD_OP(nms)
    .Inputs({"Boxes"})
    .Outputs({"Kept"})
    .Attrs({"threshold: float"})
    .SetKernelFn(PD_KERNEL(Nms))
    .SetInferShapeFn(PD_INFER_SHAPE(NmsShape))
    .SetInferDtypeFn(PD_INFER_DTYPE(NmsDtype));
