// float4 and its like, with CUDA's alignments, and dim3.
#pragma once

#define OW_VECTOR_TYPES(name, T)                                                \
  struct name##1 { T x; };                                                      \
  struct alignas(2 * sizeof(T)) name##2 { T x, y; };                            \
  struct name##3 { T x, y, z; };                                                \
  struct alignas(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; }; \
  inline name##1 make_##name##1(T x) { return {x}; }                            \
  inline name##2 make_##name##2(T x, T y) { return {x, y}; }                    \
  inline name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }            \
  inline name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }

OW_VECTOR_TYPES(char, signed char)
OW_VECTOR_TYPES(uchar, unsigned char)
OW_VECTOR_TYPES(short, short)
OW_VECTOR_TYPES(ushort, unsigned short)
OW_VECTOR_TYPES(int, int)
OW_VECTOR_TYPES(uint, unsigned)
OW_VECTOR_TYPES(long, long)
OW_VECTOR_TYPES(ulong, unsigned long)
OW_VECTOR_TYPES(longlong, long long)
OW_VECTOR_TYPES(ulonglong, unsigned long long)
OW_VECTOR_TYPES(float, float)
OW_VECTOR_TYPES(double, double)
#undef OW_VECTOR_TYPES

struct dim3 {
  constexpr dim3(unsigned width = 1, unsigned height = 1, unsigned depth = 1)
      : x(width), y(height), z(depth) {}
  constexpr dim3(uint3 sizes) : x(sizes.x), y(sizes.y), z(sizes.z) {}
  constexpr operator uint3() const { return {x, y, z}; }

  unsigned x, y, z;
};
