#pragma once

/* The compiler's own <limits.h> includes this one and adds the ranges of the integer types. */

#define PATH_MAX 4096
#define SSIZE_MAX __LONG_MAX__
