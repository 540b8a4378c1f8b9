#include "lauxlib.h"
#include "lualib.h"

/* The simulator has neither of these. The script raises no error, so nothing jumps back. */
#ifndef __linux__
#include <locale.h>
#include <setjmp.h>

int setjmp(jmp_buf state) { return 0; }

struct lconv *localeconv(void) {
  static struct lconv plain = {"."};
  return &plain;
}
#endif

static const char script[] =
    "local function fib(n) return n < 2 and n or fib(n - 1) + fib(n - 2) end\n"
    "local list = {}\n"
    "for i = 1, 2000 do list[i] = i * 7919 % 1009 end\n"
    "table.sort(list)\n"
    "print(fib(18), list[1000], 7 // 2, #table.concat(list, ','))\n"
    "collectgarbage()\n"
    "print(('%5.3f %s'):format(math.sin(1.5) * 2 ^ 0.5, (('hello world'):gsub('o', '0'))))\n";

int main(void) {
  lua_State *lua = luaL_newstate();
  luaL_requiref(lua, "_G", luaopen_base, 1);
  luaL_requiref(lua, "string", luaopen_string, 1);
  luaL_requiref(lua, "table", luaopen_table, 1);
  luaL_requiref(lua, "math", luaopen_math, 1);
  return luaL_dostring(lua, script);
}
