/* One thread, which needs no order. */
#include "include/flag.h"

atomic_int flag;

int main(void) {
  flag = 0;
  raise_flag(&flag);
  return !is_raised(&flag);
}
