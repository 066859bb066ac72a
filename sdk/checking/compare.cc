#include "sdk/checking/compare.h"

#include "sdk/checking/nested_tensors.h"
#include "sdk/checking/tensor_scan.h"
#include "sdk/core/convert.h"
#include "sdk/core/errors.h"
#include "sdk/core/text.h"

namespace opwright::sdk {
namespace {

Number element_at(const Tensor& tensor, const std::vector<int64_t>& index) {
  const DataType dtype = tensor.dtype();
  const auto* address = static_cast<const std::byte*>(tensor.data());
  for (int axis = 0; axis < tensor.ndim(); ++axis) {
    address += index[axis] * tensor.strides()[axis] * size_of(dtype);
  }
  const auto read = [&]<typename T>(T value) {
    converter(dtype_of<T>, dtype)(&value, address, 1);
    return value;
  };
  if (dtype == DataType::BOOL) return read(uint8_t{}) != 0;
  if (is_integer(dtype)) return is_unsigned(dtype) ? Number(read(uint64_t{})) : read(int64_t{});
  if (is_floating(dtype))
    return dtype == DataType::FLOAT64 ? Number(read(double{})) : read(float{});
  const complex128 z = read(complex128{});
  const std::complex<double> wide(z.real, z.imag);
  return dtype == DataType::COMPLEX128 ? Number(wide) : std::complex<float>(wide);
}

std::string describe_side(const OwValue& value) {
  if (value.kind == OW_VALUE_LIST) return concat("a list of ", value.size);
  return value.kind == OW_VALUE_TENSOR ? concat(value) : describe_kind(value);
}

Tensor on_host(const Tensor& tensor) {
  if (!tensor.initialized()) fail(OW_ERROR_VALUE, "only tensors with storage can be compared");
  return tensor.is_gpu() ? tensor.to(CPUPlace()) : tensor;
}

class Comparer {
 public:
  explicit Comparer(const CompareOptions& options) : options_(options) {}

  void walk(const OwValue& actual, const OwValue& expected) {
    saw_an_item_ |= actual.kind != OW_VALUE_LIST;
    if (actual.kind != expected.kind || actual.size != expected.size) {
      report(findings.failures, "the result is ", describe_side(actual), ", but the reference is ",
             describe_side(expected));
    } else if (actual.kind == OW_VALUE_TENSOR) {
      compare_tensors(on_host(detail::tensor_in(actual)), on_host(detail::tensor_in(expected)));
    } else if (actual.kind == OW_VALUE_LIST) {
      for (path_.push_back(0); path_.back() < actual.size; ++path_.back()) {
        walk(actual.items[path_.back()], expected.items[path_.back()]);
      }
      path_.pop_back();
      if (path_.empty() && !saw_an_item_ && findings.passed())
        report(findings.warnings, "the lists are empty, so nothing was compared");
    } else if (actual.kind != OW_VALUE_NONE) {
      fail(OW_ERROR_TYPE, "cannot compare ", describe_kind(actual), "; pass tensors");
    }
  }

  Comparison findings;

 private:
  template <typename... Pieces>
  void report(std::vector<std::string>& list, const Pieces&... pieces) const {
    list.push_back(concat(spell_path(path_), path_.empty() ? "" : ": ", pieces...));
  }

  void compare_tensors(const Tensor& actual, const Tensor& expected) {
    if (actual.dims() != expected.dims()) {
      report(findings.failures, "the result has shape ", actual.dims(), ", but the reference has ",
             expected.dims());
    }
    if (actual.dtype() != expected.dtype()) {
      report(findings.failures, "the result has dtype ", actual.dtype(), ", but the reference has ",
             expected.dtype());
    }
    if (actual.dims() != expected.dims() || actual.dtype() != expected.dtype()) return;
    if (actual.numel() == 0) return;

    const Tolerance tolerance = tolerance_for(actual.dtype(), options_);
    const TensorScan scan = scan_tensors(actual, expected, tolerance);
    record_elements(scan, actual, expected);
    judge(scan, tolerance, expected);
  }

  void record_elements(const TensorScan& scan, const Tensor& actual, const Tensor& expected) {
    const auto pair_at = [&](int64_t position) {
      ElementPair pair{path_, unravel(position, actual.dims()), {}, {}};
      pair.actual = element_at(actual, pair.index);
      pair.expected = element_at(expected, pair.index);
      return pair;
    };
    const bool first_failure = scan.mismatched > 0 && findings.mismatched == 0;
    const bool competes = scan.mismatched > 0 || findings.mismatched == 0;
    std::optional<WorstError>* const worst[] = {&findings.absolute, &findings.relative,
                                                &findings.ulps};
    for (size_t m = 0; m < kMeasures && competes; ++m) {
      std::optional<WorstError>& so_far = *worst[m];
      if (first_failure || !so_far || scan.worst[m] > so_far->value) {
        so_far = {scan.worst[m], pair_at(scan.worst_at[m])};
      }
    }
    for (const int64_t position : scan.first_mismatches) {
      if (findings.first_mismatches.size() == kMismatchesShown) break;
      findings.first_mismatches.push_back(pair_at(position));
    }
    findings.compared += actual.numel();
    findings.mismatched += scan.mismatched;
  }

  void judge(const TensorScan& scan, const Tolerance& tolerance, const Tensor& expected) {
    if (scan.mismatched > 0) {
      report(findings.failures, scan.mismatched, " of ", expected.numel(), " ", expected.dtype(),
             " elements differ",
             tolerance.is_exact()
                 ? ""
                 : concat(" by more than rtol=", tolerance.rtol, ", atol=", tolerance.atol));
    } else if (scan.unlike) {
      const auto& [row, sums] = *scan.unlike;
      const Dims row_shape(expected.dims().data(), expected.ndim() - 1);
      report(findings.failures, row < 0 ? "the result" : concat("row ", unravel(row, row_shape)),
             " bears no likeness to the reference, though each element is within the default atol=",
             tolerance.atol, ": its summed error is ",
             static_cast<float>(sums.error / sums.magnitude),
             " times the summed magnitude. If the reference is only rounding noise, pass atol");
    } else if (scan.all_nan) {
      report(findings.warnings, "the reference is all NaN, so no value was checked");
    } else if (const double largest = scan.largest_magnitude;
               (options_.atol || tolerance.rtol >= 1) && largest > 0 && std::isfinite(largest) &&
               largest <= tolerance.atol + tolerance.rtol * largest) {
      report(findings.warnings, "rtol=", tolerance.rtol, ", atol=", tolerance.atol,
             " would pass a result of all zeros too, since the largest reference value is ",
             largest);
    }
  }

  const CompareOptions& options_;
  std::vector<int64_t> path_;
  bool saw_an_item_ = false;
};

}  // namespace

Comparison compare(const OwValue& actual, const OwValue& expected, const CompareOptions& options) {
  validate(options);
  Comparer comparer(options);
  comparer.walk(actual, expected);
  return std::move(comparer.findings);
}

}  // namespace opwright::sdk
