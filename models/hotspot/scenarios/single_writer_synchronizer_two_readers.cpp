// Unit: SingleWriterSynchronizer
// synchronize() outlasts every reader of the old version, and is woken. One replacement against two readers.
#include "single_writer.hpp"

int main() { fencepost::hotspot::in_parallel(replace, read_once, read_once); }
