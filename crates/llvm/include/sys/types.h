#pragma once

#include <stddef.h>

typedef __PTRDIFF_TYPE__ ssize_t;
typedef long off_t;
typedef long long time_t;
typedef long clock_t;
typedef unsigned mode_t;
