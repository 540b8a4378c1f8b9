#pragma once

#include_next <limits.h>

#define PATH_MAX 4096
#define SSIZE_MAX __LONG_MAX__
