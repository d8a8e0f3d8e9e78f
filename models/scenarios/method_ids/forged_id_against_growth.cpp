// Bits that nobody handed over, resolved while their segment is being made, name nothing or a whole method.
// Bounds: 2 threads (1 add; resolves of a header, of the slot being added to and of a later generation of it).
#include "models/scenarios/method_ids/prelude.hpp"

int main() {
  using method_ids_detail::make_id;
  MethodIdTable<Method, kOneSlot> table;
  LoaderIds loader(table);
  Method method;

  std::thread adder([&] {
    method.code = 42;
    const MethodId id = loader.add(&method);
    assert(id == make_id(1, 0));
  });
  assert(!table.contains(make_id(0, 0)));
  if (const Method* found = table.resolve(make_id(1, 0)); found != nullptr) {
    assert(found == &method && found->code == 42);
  }
  assert(!table.contains(make_id(1, 1)));
  adder.join();
}
