/* The C boundary between an op library and the runtime.
 *
 * Rules, which tests/include/abi_test.cc freezes:
 * - A library exports `opwright_library` and nothing else, and links to nothing of ours.
 * - No C++ type or exception crosses. A function that can fail returns an OwError that the caller
 *   owns, or NULL.
 * - A struct starts with its size and grows only at its end. OwDevice and OwValue travel by value
 *   or in arrays, so they never change at all.
 * - Constants keep their values. A runtime refuses only a library with a newer OW_ABI_VERSION.
 * - Pointer arguments are borrowed for the call, unless a comment says otherwise. */
#ifndef OPWRIGHT_ABI_H_
#define OPWRIGHT_ABI_H_

/* NOLINTBEGIN(modernize-*, performance-enum-size): this header is C. */
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define OW_ABI_VERSION 3
#define OW_ENTRY_POINT_NAME "opwright_library"

/* Each object file adds an ELF note of this owner and type, which the runtime reads before it runs
 * any of the library's code. The note holds NUL-terminated `key=value` strings. */
#define OW_NOTE_OWNER "opwright"
#define OW_NOTE_TYPE 1

enum { OW_MAX_RANK = 64, OW_MAX_LOOP_INPUTS = 15 };

/* The values are Paddle's, whose 14, 17 and 18 are a string and two 8-bit floats that no tensor of
 * ours holds. */
enum OwDType {
  OW_DTYPE_UNDEFINED = 0,
  OW_DTYPE_BOOL = 1,
  OW_DTYPE_UINT8 = 2,
  OW_DTYPE_INT8 = 3,
  OW_DTYPE_UINT16 = 4,
  OW_DTYPE_INT16 = 5,
  OW_DTYPE_UINT32 = 6,
  OW_DTYPE_INT32 = 7,
  OW_DTYPE_UINT64 = 8,
  OW_DTYPE_INT64 = 9,
  OW_DTYPE_FLOAT32 = 10,
  OW_DTYPE_FLOAT64 = 11,
  OW_DTYPE_COMPLEX64 = 12,
  OW_DTYPE_COMPLEX128 = 13,
  OW_DTYPE_FLOAT16 = 15,
  OW_DTYPE_BFLOAT16 = 16
};

enum OwDeviceType {
  OW_DEVICE_UNDEFINED = 0,
  OW_DEVICE_CPU = 1,
  OW_DEVICE_CUDA = 2,
  OW_DEVICE_CUDA_PINNED = 3
};

typedef struct OwDevice {
  int32_t type;
  int32_t index;
} OwDevice;

enum OwTensorFlag {
  OW_TENSOR_CONTIGUOUS = 1,
  OW_TENSOR_READ_ONLY = 2,
  OW_TENSOR_NUMBER = 4 /* Stands for a plain number, which ranks lowest in type promotion. */
};

/* A counted header over counted storage. Only the runtime creates or changes one. */
typedef struct OwTensor {
  uint32_t struct_size;
  uint32_t flags;
  void* data; /* The first element. NULL only while the tensor has no storage. */
  int64_t numel;
  const int64_t* shape;
  const int64_t* strides; /* In elements; may be zero or negative. */
  int32_t ndim;
  int32_t dtype;
  OwDevice device;
} OwTensor;

enum OwValueKind {
  OW_VALUE_NONE = 0,
  OW_VALUE_TENSOR = 1,
  OW_VALUE_BOOL = 2,   /* integer */
  OW_VALUE_INT = 3,    /* integer */
  OW_VALUE_UINT = 4,   /* integer, to be read as unsigned */
  OW_VALUE_FLOAT = 5,  /* real; `size` is 4 if it has only a float's digits */
  OW_VALUE_STRING = 6, /* `size` bytes at text */
  OW_VALUE_DTYPE = 7,  /* integer */
  OW_VALUE_DEVICE = 8,
  OW_VALUE_LIST = 9, /* `size` values at items */
  OW_VALUE_INTS = 10 /* `size` integers at ints: a list that a library need not unpack to send */
};

/* An argument, a result or a piece of a message. */
typedef struct OwValue {
  uint32_t kind;
  uint32_t size;
  union {
    int64_t integer;
    double real;
    const char* text;
    OwTensor* tensor;
    OwDevice device;
    struct OwValue* items;
    const int64_t* ints;
  };
} OwValue;

enum OwErrorKind {
  OW_ERROR_RUNTIME = 1,
  OW_ERROR_TYPE = 2,
  OW_ERROR_VALUE = 3,
  OW_ERROR_DTYPE = 4, /* The op declines this dtype. */
  OW_ERROR_MEMORY = 5,
  OW_ERROR_FOREIGN = 6, /* An exception of another class, which carries no file and line. */
  /* What went wrong on a GPU. */
  OW_ERROR_GPU = 7,
  OW_ERROR_GPU_READ = 8,
  OW_ERROR_GPU_WRITE = 9,
  OW_ERROR_GPU_MISALIGNED = 10,
  OW_ERROR_GPU_BARRIER = 11,
  OW_ERROR_GPU_LAUNCH = 12,
  OW_ERROR_GPU_STREAM = 13, /* The default stream was used while the caller's was captured. */
  OW_ERROR_GPU_RACE = 14
};

/* Counted and immutable. Only the runtime creates one. */
typedef struct OwError {
  uint32_t struct_size;
  int32_t kind;
  const char* message;
} OwError;

/* Receives results one by one. A tensor passes to the receiver, even if `add` fails; any other
 * value is copied. */
typedef struct OwResults {
  uint32_t struct_size;
  OwError* (*add)(struct OwResults* self, const OwValue* value);
} OwResults;

/* The type of a parameter or a result: one element type, plus OW_TYPE_LIST once for each level of
 * nesting, plus flags. */
enum OwType {
  OW_TYPE_VOID = 0,
  OW_TYPE_TENSOR = 1,
  OW_TYPE_BOOL = 2,
  OW_TYPE_INT32 = 3,
  OW_TYPE_INT64 = 4,
  OW_TYPE_FLOAT32 = 5,
  OW_TYPE_FLOAT64 = 6,
  OW_TYPE_STRING = 7,
  OW_TYPE_DTYPE = 8,
  OW_TYPE_SCALAR = 9,     /* A bool, an integer or a real, as the caller gave it. */
  OW_TYPE_INT_ARRAY = 10, /* An integer or a list of them, as the caller gave it. */
  OW_TYPE_ELEMENT_MASK = 0xff,
  OW_TYPE_LIST = 0x100,
  OW_TYPE_LIST_MASK = 0xf00,
  OW_TYPE_OPTIONAL = 0x1000,
  OW_TYPE_MUTABLE = 0x2000, /* A reference that is not const. */
  OW_TYPE_OUTPUT = 0x4000   /* A pointer through which a kernel delivers an output. */
};

/* A kernel or an infer function. Parameter i is arguments[order[i]]. The runtime has checked the
 * arguments against parameter_types. Each tensor slot owns a reference: the function may replace
 * it, releasing the old one. */
typedef struct OwFunction {
  uint32_t struct_size;
  uint32_t result_type;
  uint32_t num_parameters;
  const uint32_t* parameter_types;
  OwError* (*call)(OwValue* arguments, const int32_t* order, OwResults* results);
} OwFunction;

/* One fact about an op. docs/abi.md lists the keys; a runtime ignores any other. */
typedef struct OwEntry {
  uint32_t struct_size;
  const char* key;
  const char* value;
  const OwFunction* function;
  struct OwEntry* next;
} OwEntry;

/* An op as its author declared it. It lives as long as the process. */
typedef struct OwOp {
  uint32_t struct_size;
  int32_t grad_order; /* 0 forward, 1 grad, 2 double grad */
  const char* name;
  const char* file;
  int32_t line;
  OwEntry* entries;  /* newest first */
  struct OwOp* next; /* newest first */
} OwOp;

/* <opwright/gpu_abi.h> and <simulator/abi.h> define these. */
struct OwGpuLoop;
struct OwGpuPlan;
struct OwSimulator;

/* A dense loop over `count` elements, where data[0] is the output and the inputs follow. */
typedef OwError* (*OwLoopFn)(const void* closure, void* const* data, int64_t count);

typedef struct OwLibrary {
  uint32_t struct_size;
  OwOp* ops;
  /* The rest is from version 3, and NULL without a CUDA source. This gives and clears the last
   * error of the library's CUDA runtime on this thread, or 0. */
  int32_t (*take_gpu_error)(const char** text);
  const struct OwGpuLoop* gpu_loops;
  OwLoopFn loop; /* NULL unless the runtime wrote the source, for an expression kernel. */
} OwLibrary;

/* What a kernel may know of the call that it serves. Workers and nested calls inherit it. */
typedef struct OwContext {
  uint32_t struct_size;
  OwDevice device;
  void* stream;
  const char* backend;
} OwContext;

typedef OwError* (*OwRangeFn)(const void* closure, int64_t begin, int64_t end);

/* Launches an engine's kernel on the stream of the call in progress. */
typedef void (*OwGpuFn)(const struct OwGpuPlan* plan);

/* An elementwise job. Entry 0 of both dtype arrays describes the output. An input is cast to its
 * entry of `dtypes`, and then to its entry of `loop_dtypes`; the output goes the other way. */
typedef struct OwElementwise {
  uint32_t struct_size;
  int32_t num_inputs;
  OwTensor* const* inputs;
  const int32_t* dtypes;
  const int32_t* loop_dtypes;
  int64_t cost; /* Of one element, in additions; decides when threads pay. */
  OwLoopFn loop;
  const void* closure;
  /* From version 3, for inputs on a GPU. `gpu` takes them as `dtypes`; in a reduction's map, it
   * runs the reduction. Without it, `gpu_type` may name a built-in's functor for the runtime to
   * compile. With neither, the job runs on copies on the CPU. */
  OwGpuFn gpu;
  const char* gpu_type;
} OwElementwise;

/* Folds a dense block of `rows` by `columns` states. With `along_rows`, states[r] becomes the fold
 * of row r. Otherwise each row in turn is folded into states[0 .. columns). */
typedef void (*OwFoldFn)(const void* closure, void* states, const void* block, int64_t rows,
                         int64_t columns, int32_t along_rows);

/* The same for a block where it lies in a tensor. Its rows start `row_step` elements apart. They
 * hold states, or, if `holds_floats`, float32 that stand for states of float64. */
typedef void (*OwStridedFoldFn)(const void* closure, void* states, const void* block, int64_t rows,
                                int64_t columns, int64_t row_step, int32_t along_rows,
                                int32_t holds_floats);

/* A reduction of what `map` gives. With a NULL loop, `map` only casts its single input. */
typedef struct OwReduction {
  uint32_t struct_size;
  int32_t state_dtype;
  const OwElementwise* map;
  uint64_t axes;     /* Bit a is set if axis a of the broadcast shape is reduced. */
  int32_t keep_dims; /* Whether those axes stay, with size 1. */
  int32_t any_order; /* Whether every order of folding gives the same bits. */
  const void* identity;
  OwFoldFn fold;
  const void* closure;
  const char* gpu_type;         /* From version 3: as in OwElementwise, of the reducer. */
  OwStridedFoldFn strided_fold; /* May be NULL. It saves a copy, and gives the bits of `fold`. */
} OwReduction;

/* The runtime's functions. All are thread-safe, and a tensor written to `result` is the caller's to
 * release. */
typedef struct OwRuntime {
  uint32_t struct_size;
  uint32_t abi_version;

  /* The pieces are printed one after another. `file` may be NULL. */
  OwError* (*make_error)(int32_t kind, const char* file, int32_t line, const OwValue* pieces,
                         int32_t count);
  /* Bit d of `supported` is set for each dtype d that `name` takes. */
  OwError* (*make_dispatch_error)(const OwValue* name, int32_t dtype, uint32_t supported,
                                  const char* file, int32_t line);
  /* Says why `tensor`, which may be NULL, cannot be read as `dtype`. */
  OwError* (*make_access_error)(const OwTensor* tensor, int32_t dtype, const char* file,
                                int32_t line);
  void (*retain_error)(OwError* error);
  void (*release_error)(OwError* error);

  void (*retain)(OwTensor* tensor);
  void (*release)(OwTensor* tensor);
  OwError* (*empty)(const int64_t* shape, int32_t ndim, int32_t dtype, OwDevice device,
                    OwTensor** result);
  /* Tensor over memory of the caller's. NULL strides mean dense. `deleter` may be NULL; it runs
   * once, on any thread, when the last view dies or this call fails. */
  OwError* (*wrap)(void* data, const int64_t* shape, const int64_t* strides, int32_t ndim,
                   int32_t dtype, OwDevice device, void (*deleter)(void* owner), void* owner,
                   OwTensor** result);
  /* Sees the bytes of `base` as `dtype`, whose elements `offset` counts from the first one of
   * `base`. NULL strides mean dense. */
  OwError* (*view)(const OwTensor* base, int32_t dtype, int64_t offset, const int64_t* shape,
                   const int64_t* strides, int32_t ndim, OwTensor** result);
  /* Makes `*tensor`, created if NULL, a dense tensor of this description, for all who hold it. It
   * keeps storage that is large enough and on `device`; else it gets new storage if `allocate`,
   * and has none otherwise. */
  OwError* (*redefine)(OwTensor** tensor, const int64_t* shape, int32_t ndim, int32_t dtype,
                       OwDevice device, int32_t allocate);
  /* Broadcasts and casts a tensor or a number into `destination`. The two may overlap. A copy
   * from one device to another is complete on return. */
  OwError* (*assign)(OwTensor* destination, const OwValue* source);

  const OwContext* (*context)(void);
  /* Covers [0, count) with ranges that depend on `count` and `grain` alone. */
  OwError* (*parallel_for)(int64_t count, int64_t grain, OwRangeFn body, const void* closure);
  OwError* (*elementwise)(const OwElementwise* job, OwTensor** result);
  OwError* (*reduce)(const OwReduction* job, OwTensor** result);
  /* Inputs, then attrs. `results` receives each output tensor, or NONE for an absent one. From
   * version 2, "paddle.x" is the function x of Paddle's C++ API. */
  OwError* (*call_builtin)(const char* name, const OwValue* arguments, int32_t count,
                           OwResults* results);
  /* From version 2: a number that no other header in this process has had, or will have. */
  uint64_t (*serial)(OwTensor* tensor);
  /* From version 3: what a library that was built for the simulator runs on. */
  const struct OwSimulator* (*simulator)(void);
} OwRuntime;

typedef const OwLibrary* (*OwEntryPoint)(const OwRuntime* runtime);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, performance-enum-size) */

#endif /* OPWRIGHT_ABI_H_ */
