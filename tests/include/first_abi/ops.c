/* An op library of ABI version 1. Neither this file nor abi.h beside it may ever change. */
#include <stddef.h>

#include "abi.h"

__asm__(
    ".pushsection .note.opwright, \"a\", %note\n"
    ".balign 4\n"
    ".long 9, 6, 1\n"
    ".asciz \"opwright\"\n"
    ".balign 4\n"
    ".asciz \"abi=1\"\n"
    ".balign 4\n"
    ".popsection");

static const OwRuntime* runtime;

static OwError* give(OwError* error, OwTensor* const* tensor, OwResults* results) {
  const OwValue value = {.kind = OW_VALUE_TENSOR, .tensor = *tensor};
  return error != NULL ? error : results->add(results, &value);
}

struct Scaling {
  const double* in;
  double* out;
  double factor;
};

static OwError* scale_range(const void* closure, int64_t begin, int64_t end) {
  const struct Scaling* job = closure;
  for (int64_t i = begin; i < end; ++i) job->out[i] = job->in[i] * job->factor;
  return NULL;
}

static OwError* scale(OwValue* arguments, const int32_t* order, OwResults* results) {
  const OwTensor* x = arguments[order[0]].tensor;
  if (x->dtype != OW_DTYPE_FLOAT64) {
    const OwValue text = {.kind = OW_VALUE_STRING, .size = 12, .text = "only float64"};
    return runtime->make_error(OW_ERROR_DTYPE, "ops.c", 1, &text, 1);
  }
  OwTensor* out = NULL;
  OwError* error = runtime->empty(x->shape, x->ndim, x->dtype, runtime->context()->device, &out);
  if (error != NULL) return error;
  const struct Scaling job = {x->data, out->data, arguments[order[1]].real};
  return give(runtime->parallel_for(x->numel, 100, scale_range, &job), &out, results);
}

static OwError* square_loop(const void* closure, void* const* data, int64_t count) {
  const double* in = data[1];
  for (int64_t i = 0; i < count; ++i) ((double*)data[0])[i] = in[i] * in[i];
  return NULL;
}

static void add_up(const void* closure, void* states, const void* block, int64_t rows,
                   int64_t columns, int32_t along_rows) {
  double* sums = states;
  for (int64_t row = 0; row < rows; ++row) {
    if (along_rows) sums[row] = 0;
    for (int64_t column = 0; column < columns; ++column)
      sums[along_rows ? row : column] += ((const double*)block)[row * columns + column];
  }
}

/* x * x, its sum over the first axis, and the built-in negative of x. */
static OwError* engines(OwValue* arguments, const int32_t* order, OwResults* results) {
  const int32_t dtypes[] = {OW_DTYPE_FLOAT64, OW_DTYPE_FLOAT64};
  const double zero = 0;
  const OwValue* x = &arguments[order[0]];
  const OwElementwise map = {sizeof map, 1, &x->tensor, dtypes, dtypes, 1, square_loop, NULL};
  const OwReduction sum = {sizeof sum, OW_DTYPE_FLOAT64, &map, 1, 0, 0, &zero, add_up, NULL};
  OwTensor* out = NULL;
  OwError* error = give(runtime->elementwise(&map, &out), &out, results);
  if (error == NULL) error = give(runtime->reduce(&sum, &out), &out, results);
  return error != NULL ? error : runtime->call_builtin("negative", x, 1, results);
}

static const uint32_t types[] = {OW_TYPE_TENSOR, OW_TYPE_FLOAT64};
static const OwFunction kernels[] = {
    {sizeof(OwFunction), OW_TYPE_TENSOR, 2, types, scale},
    {sizeof(OwFunction), OW_TYPE_TENSOR + OW_TYPE_LIST, 1, types, engines}};

static OwEntry entries[] = {{sizeof(OwEntry), "input", "X", NULL, NULL},
                            {sizeof(OwEntry), "output", "Out", NULL, &entries[0]},
                            {sizeof(OwEntry), "attr", "factor: double = 2", NULL, &entries[1]},
                            {sizeof(OwEntry), "kernel", "", &kernels[0], &entries[2]},
                            {sizeof(OwEntry), "output", "Sums", NULL, &entries[1]},
                            {sizeof(OwEntry), "output", "Negative", NULL, &entries[4]},
                            {sizeof(OwEntry), "kernel", "", &kernels[1], &entries[5]}};

static OwOp ops[] = {{sizeof(OwOp), 0, "scale", "ops.c", 1, &entries[3], NULL},
                     {sizeof(OwOp), 0, "engines", "ops.c", 2, &entries[6], &ops[0]}};

/* What follows it would be taken for pointers by a runtime that read past its size. */
static const struct {
  OwLibrary library;
  uintptr_t beyond[4];
} description = {{sizeof(OwLibrary), &ops[1]}, {1, 1, 1, 1}};

const OwLibrary* opwright_library(const OwRuntime* table) {
  runtime = table;
  return &description.library;
}
