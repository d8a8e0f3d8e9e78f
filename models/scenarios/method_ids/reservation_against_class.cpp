// A reservation, its unused slot and a whole class never share a slot.
// Bounds: 2 threads (reserve 2 and add 1; add a class of 2), on a block with 3 free slots.
#include "models/scenarios/method_ids/prelude.hpp"

int main() {
  MethodIdTable<Method, kRoomyBlocks> table;
  LoaderIds loader(table);
  (void)loader.ensure(1);
  Method methods[3];
  Method* const whole_class[] = {&methods[0], &methods[1]};
  MethodId class_ids[2]{};
  MethodId reserved_id{};

  std::thread one([&] { reserved_id = loader.ensure(2).add(&methods[2]); });
  std::thread two([&] { loader.add_all(whole_class, class_ids); });
  one.join();
  two.join();

  assert(table.resolve(class_ids[0]) == &methods[0]);
  assert(table.resolve(class_ids[1]) == &methods[1]);
  assert(table.resolve(reserved_id) == &methods[2]);
  assert(loader.count() == 3);
}
