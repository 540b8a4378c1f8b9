#pragma once

typedef float float_t;
typedef double double_t;

#define HUGE_VAL __builtin_huge_val()
#define HUGE_VALF __builtin_huge_valf()
#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")

#define M_E 2.71828182845904523536
#define M_LOG2E 1.44269504088896340736
#define M_LOG10E 0.434294481903251827651
#define M_LN2 0.693147180559945309417
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.785398163397448309616
#define M_1_PI 0.318309886183790671538
#define M_2_PI 0.636619772367581343076
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.707106781186547524401

#define FP_NAN 0
#define FP_INFINITE 1
#define FP_ZERO 2
#define FP_SUBNORMAL 3
#define FP_NORMAL 4
#define fpclassify(x) __builtin_fpclassify(FP_NAN, FP_INFINITE, FP_NORMAL, FP_SUBNORMAL, FP_ZERO, x)
#define isfinite(x) __builtin_isfinite(x)
#define isinf(x) __builtin_isinf(x)
#define isnan(x) __builtin_isnan(x)
#define isnormal(x) __builtin_isnormal(x)
#define signbit(x) __builtin_signbit(x)
#define isgreater(x, y) __builtin_isgreater(x, y)
#define isgreaterequal(x, y) __builtin_isgreaterequal(x, y)
#define isless(x, y) __builtin_isless(x, y)
#define islessequal(x, y) __builtin_islessequal(x, y)
#define islessgreater(x, y) __builtin_islessgreater(x, y)
#define isunordered(x, y) __builtin_isunordered(x, y)

/* A long double is a double, so its functions are the same ones. */
#define __FORMS(result, name, parameters)  \
  result(double) name parameters(double);  \
  result(float) name##f parameters(float); \
  result(long double) name##l parameters(long double) __asm__(#name);
#define __SAME(T) T
#define __LONG(T) long
#define __LONG_LONG(T) long long
#define __ONE(T) (T)
#define __TWO(T) (T, T)
#define __THREE(T) (T, T, T)
#define __AND_INT(T) (T, int)
#define __AND_INT_POINTER(T) (T, int *)
#define __AND_POINTER(T) (T, T *)

__FORMS(__SAME, acos, __ONE)
__FORMS(__SAME, asin, __ONE)
__FORMS(__SAME, atan, __ONE)
__FORMS(__SAME, cos, __ONE)
__FORMS(__SAME, sin, __ONE)
__FORMS(__SAME, tan, __ONE)
__FORMS(__SAME, acosh, __ONE)
__FORMS(__SAME, asinh, __ONE)
__FORMS(__SAME, atanh, __ONE)
__FORMS(__SAME, cosh, __ONE)
__FORMS(__SAME, sinh, __ONE)
__FORMS(__SAME, tanh, __ONE)
__FORMS(__SAME, exp, __ONE)
__FORMS(__SAME, exp2, __ONE)
__FORMS(__SAME, expm1, __ONE)
__FORMS(__SAME, log, __ONE)
__FORMS(__SAME, log10, __ONE)
__FORMS(__SAME, log1p, __ONE)
__FORMS(__SAME, log2, __ONE)
__FORMS(__SAME, cbrt, __ONE)
__FORMS(__SAME, fabs, __ONE)
__FORMS(__SAME, sqrt, __ONE)
__FORMS(__SAME, erf, __ONE)
__FORMS(__SAME, erfc, __ONE)
__FORMS(__SAME, lgamma, __ONE)
__FORMS(__SAME, tgamma, __ONE)
__FORMS(__SAME, ceil, __ONE)
__FORMS(__SAME, floor, __ONE)
__FORMS(__SAME, nearbyint, __ONE)
__FORMS(__SAME, rint, __ONE)
__FORMS(__SAME, round, __ONE)
__FORMS(__SAME, trunc, __ONE)
__FORMS(__SAME, atan2, __TWO)
__FORMS(__SAME, hypot, __TWO)
__FORMS(__SAME, pow, __TWO)
__FORMS(__SAME, fmod, __TWO)
__FORMS(__SAME, remainder, __TWO)
__FORMS(__SAME, copysign, __TWO)
__FORMS(__SAME, nextafter, __TWO)
__FORMS(__SAME, fdim, __TWO)
__FORMS(__SAME, fmax, __TWO)
__FORMS(__SAME, fmin, __TWO)
__FORMS(__SAME, fma, __THREE)
__FORMS(__SAME, ldexp, __AND_INT)
__FORMS(__SAME, scalbn, __AND_INT)
__FORMS(__SAME, frexp, __AND_INT_POINTER)
__FORMS(__SAME, modf, __AND_POINTER)
__FORMS(__LONG, lrint, __ONE)
__FORMS(__LONG, lround, __ONE)
__FORMS(__LONG_LONG, llrint, __ONE)
__FORMS(__LONG_LONG, llround, __ONE)
