#include "sqlite3.h"
#include <stdio.h>

/* A database in memory asks its operating system only for random bytes. */
static int randomness(sqlite3_vfs *system, int count, char *bytes) {
  for (int i = 0; i < count; i++)
    bytes[i] = i;
  return count;
}

static sqlite3_vfs no_system = {1, 64, 256, 0, "none", .xRandomness = randomness};

int sqlite3_os_init(void) { return sqlite3_vfs_register(&no_system, 1); }
int sqlite3_os_end(void) { return SQLITE_OK; }

static int print_row(void *unused, int count, char **values, char **names) {
  for (int i = 0; i < count; i++)
    printf("%s%c", values[i], i + 1 < count ? '|' : '\n');
  return 0;
}

static const char script[] =
    "create table t(a, b);"
    "create index by_b on t(b);"
    "with recursive c(x) as (select 1 union all select x + 1 from c where x < 1000)"
    "  insert into t select x, printf('%04d', x * 7919 % 1009) from c;"
    "update t set a = -a where a % 7 = 0;"
    "delete from t where a % 11 = 0;"
    "select count(*), avg(a) / 3.7, max(b), sum(a * a) from t group by a % 3;"
    "select a from t where b like '010%' order by b, a limit 3;";

int main(void) {
  sqlite3 *database;
  return sqlite3_open(":memory:", &database) || sqlite3_exec(database, script, print_row, 0, 0);
}
