/* Read afresh at each inclusion, since NDEBUG may have changed. */

_Noreturn void __assert_fail(const char *, const char *, unsigned, const char *);

#undef assert
#ifdef NDEBUG
#define assert(...) ((void)0)
#else
#define assert(...) \
  ((__VA_ARGS__) ? (void)0 : __assert_fail(#__VA_ARGS__, __FILE__, __LINE__, __func__))
#endif

#define static_assert _Static_assert
