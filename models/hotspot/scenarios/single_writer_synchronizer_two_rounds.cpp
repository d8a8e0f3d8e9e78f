// Unit: SingleWriterSynchronizer
// synchronize() outlasts every reader of the old version, and is woken. Two replacements against a reader that enters
// twice.
#include "single_writer.hpp"

int main() {
  fencepost::hotspot::in_parallel(
      [] {
        replace();
        replace();
      },
      [] {
        read_once();
        read_once();
      });
}
