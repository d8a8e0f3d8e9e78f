// libstdc++ makes a future ready at a thread's exit with atomics that the checker would not see.
#include <future>

#include "hooks.hpp"

void std::__future_base::_State_baseV2::_Make_ready::_M_set() {
  __fencepost_at_thread_end(
      [](void* self) {
        const unique_ptr<_Make_ready> owner(static_cast<_Make_ready*>(self));
        if (const auto state = owner->_M_shared_state.lock()) {
          state->_M_status._M_store_notify_all(_Status::__ready, memory_order_release);
        }
      },
      this);
}
