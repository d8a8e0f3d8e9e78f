// expect: data-race
// Appending to a string writes its old terminator, in a member function that the library also exports.
#include <string>
#include <thread>

int main() {
  std::string text(40, 'a');
  text.reserve(100);
  const char* const end = text.data() + text.size();
  std::thread writer([&] { text.append("b"); });
#ifdef FIXED
  writer.join();
#endif
  const char seen = *end;
  if (writer.joinable()) writer.join();
  return seen == 'a';
}
