#include <cassert>
#include <thread>

#include <fencepost/method_ids.hpp>
#include <fencepost/sync.hpp>

struct Method {
  int version;
};

int main() {
  fencepost::Safepoint safepoint;
  fencepost::MethodIdTable<Method> table;
  fencepost::LoaderIds loader(table);
  auto* method = new Method{1};
  const fencepost::MethodId id = loader.add(method);

  const std::jthread reader([&] {
    const fencepost::Mutator running(safepoint);  // Holds off the unloading below.
    if (const Method* found = table.resolve(id)) assert(found->version == 1);
  });
  safepoint.run([&](const fencepost::AtSafepoint&) {
    loader.clear();
    delete method;
  });
}
