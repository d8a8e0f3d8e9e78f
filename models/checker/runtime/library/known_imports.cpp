#include "models/checker/runtime/library/known_imports.hpp"

#include <algorithm>
#include <array>
#include <ranges>

namespace fencepost::checker {
namespace {

// Each list is names with spaces between. One that ends in * is a prefix.

constexpr std::string_view kMathematics =
    "sqrt cbrt pow exp exp2 exp10 expm1 log log2 log10 log1p logb ilogb sin cos tan asin acos atan atan2 sinh cosh "
    "tanh asinh acosh atanh hypot floor ceil round lround llround rint lrint llrint nearbyint trunc fmod remainder "
    "fabs fdim fmin fmax fma ldexp scalbn scalbln copysign nextafter nexttoward erf erfc tgamma lgamma";

constexpr std::string_view kPure =
    "abs labs llabs div ldiv lldiv ffs ffsl ffsll tolower toupper isalnum isalpha isdigit isspace isupper islower "
    "isprint ispunct isxdigit __ctype_* __errno_location __tls_get_addr getpagesize difftime "
    "__atomic_is_lock_free __atomic_feraiseexcept __gxx_personality_v0 __gcc_personality_v0 __libc_start_main "
    "__gmon_start__ _ZNSt6thread20hardware_concurrencyEv get_nprocs _ZSt19uncaught_exceptionsv "
    "_ZSt18uncaught_exceptionv _ZNKSt9type_info* _ZNKSt3_V214error_category* _ZNSt3_V216generic_categoryEv "
    "_ZNSt3_V215system_categoryEv _ZSt15future_categoryv _ZNKSt5ctypeIcE* _ZSt9use_facet* _ZSt9has_facet* "
    "__popcountdi2 __udivti3 __divti3 __umodti3 __modti3 __udivmodti4 __divmodti4 __muldc3 __mulsc3 __floatuntidf "
    "__floattidf __fixdfti __fixunsdfti __addtf3 __subtf3 __multf3 __divtf3 __extenddftf2 __trunctfdf2 __floatunditf "
    "__floatditf __floatsitf __fixunstfdi "
    "__eqtf2 __netf2 __lttf2 __letf2 __gttf2 __getf2 __unordtf2 __extendsftf2 __trunctfsf2 __floatunsitf __fixtfdi "
    "__fixtfsi __fixunstfsi "
    // libc++'s.
    "_ZNSt3__16thread20hardware_concurrencyEv _ZNSt3__112__next_primeEm _ZNSt3__116generic_categoryEv "
    "_ZNSt3__115system_categoryEv _ZNSt3__115future_categoryEv _ZNKSt3__114error_category* "
    "_ZNSt3__114__shared_countD2Ev _ZNSt3__16chrono12system_clock9to_time_t* "
    "_ZNSt3__16chrono12system_clock11from_time_tEl "
    "_ZNSt3__119__shared_weak_countD2Ev _ZNKSt3__119__shared_weak_count13__get_deleterERKSt9type_info";

constexpr std::string_view kContained =
    // Allocation, exceptions and run-time types.
    "_Znw* _Zna* _Zdl* _Zda* __cxa_* _Unwind_Resume _ZSt9terminatev _ZSt13set_terminate* _ZSt15set_new_handler* "
    "_ZSt15get_new_handlerv _ZSt17current_exceptionv _ZSt17rethrow_exception* _ZNSt15__exception_ptr* "
    "_ZNKSt15__exception_ptr* _ZSt21__glibcxx_assert_fail* _ZNSt9exception* _ZNKSt9exception* _ZNSt9bad_alloc* "
    "_ZNKSt9bad_alloc* _ZNSt8bad_cast* _ZNKSt8bad_cast* _ZNSt20bad_array_new_length* _ZNSt17bad_function_call* "
    "_ZNSt12bad_weak_ptr* _ZNSt16nested_exception* _ZNSt3_V214error_category* _ZNSaIcE* "
    // Threads and futures.
    "_ZNSt6thread15_M_start_thread* _ZNSt6thread6_State* _ZNSt18condition_variable* "
    "_ZNSt13__future_base12_Result_base* __once_proxy _ZSt25notify_all_at_thread_exit* _ZNSt10_Sp_locker* "
    "_ZNSt19_Sp_make_shared_tag* "
    // Locales, and what describes the machine.
    "_ZNSt6locale7classicEv _ZNKSt6locale* _ZNSt3pmr19new_delete_resourceEv _ZNSt3pmr20get_default_resourceEv "
    "_ZNSt3pmr20null_memory_resourceEv _ZNSt3pmr15memory_resource* strerror sysconf getenv "
    // libc++'s. The conversions return new strings.
    "_ZNSt3__122__libcpp_verbose_abortEPKcz _ZNSt3__120__throw_system_errorEiPKc _ZNSt3__19to_stringE* "
    "_ZNKSt3__110error_code7messageEv _ZNSt3__114error_categoryD2Ev _ZNSt3__112bad_weak_ptrD* "
    "_ZNSt3__117bad_function_callD* "
    "_ZNSt19bad_optional_accessD* _ZNKSt19bad_optional_access4whatEv _ZNKSt18bad_variant_access4whatEv "
    "_ZNSt13exception_ptr31__from_native_exception_pointerEPv _ZNSt3__16locale7classicEv _ZNKSt3__16locale* "
    "_ZNKSt3__18ios_base6getlocEv _ZNSt3__13pmr19new_delete_resourceEv _ZNSt3__13pmr20get_default_resourceEv "
    "_ZNSt3__13pmr20null_memory_resourceEv _ZNSt3__13pmr15memory_resourceD2Ev";

// Classes whose members work on their own object. Mangled names begin with _ZN, then K if const, R if &, O if &&.
constexpr std::string_view kObjects =
    "So* Si* Sd* St8ios_base* St9basic_iosIc* St15basic_streambufIc* St7__cxx1115basic_stringbufIc* "
    "St7__cxx1118basic_stringstreamIc* St7__cxx1119basic_ostringstreamIc* St7__cxx1119basic_istringstreamIc* "
    "St8__detail20_Prime_rehash_policy* St3pmr25monotonic_buffer_resource* St6thread* St6localeC1Ev St6localeC1ERKS_ "
    "St6localeD1Ev St6localeaSERKS_ St11logic_error* St13runtime_error* St16invalid_argument* St12out_of_range* "
    "St12length_error* St12domain_error* St11range_error* St14overflow_error* St15underflow_error* St12system_error* "
    "St12future_error* "
    // libc++'s.
    "St13exception_ptr* St3__16thread4joinEv St3__16thread6detachEv St3__16threadD1Ev St3__18ios_base* "
    "St3__19basic_iosIc* "
    "St3__113basic_ostreamIc* St3__113basic_istreamIc* St3__114basic_iostreamIc* St3__115basic_streambufIc* "
    "St3__115basic_stringbufIc* St3__118basic_stringstreamIc* St3__119basic_ostringstreamIc* "
    "St3__119basic_istringstreamIc* "
    "St3__16localeC1Ev St3__16localeC1ERKS0_ St3__16localeD1Ev St3__16localeaSERKS0_ St3__112system_error* "
    "St3__112future_error* St16nested_exception* "
    // GoogleTest's library calls these. Checked code has its own copies.
    "St7__cxx1112basic_stringIc*";

constexpr std::string_view kReadFirst =
    "_ZSt10from_chars* pthread_attr_get* pthread_mutexattr_get* pthread_condattr_get* pthread_rwlockattr_get* "
    "pthread_barrierattr_get*";

constexpr std::string_view kWriteFirst =
    "_ZSt16__ostream_insertIc* _ZStls* _ZStrs* _ZSt4endlIc* _ZSt5flushIc* _ZSt4endsIc* _ZSt2wsIc* _ZSt7getlineIc* "
    "_ZSt8to_chars* _ZNSt3__18to_chars* rand_r modf modff modfl frexp frexpf frexpl remquo remquof remquol sincos "
    "sincosf sincosl "
    "pthread_attr_* pthread_mutexattr_* pthread_condattr_* pthread_rwlockattr_* pthread_barrierattr_*";

constexpr std::string_view kWriteSecond =
    "_ZNSirsER* _ZNSi10_M_extract* _ZNSi3getER* _ZNSi3getEP* _ZNSi4read* _ZNSi7getline* _ZStrsIc* _ZSt7getlineIc* "
    "sincos sincosf sincosl pthread_attr_get* pthread_mutexattr_get* pthread_condattr_get* pthread_rwlockattr_get* "
    "pthread_barrierattr_get* "
    // libc++'s headers do a stream's work themselves, and begin with a sentry.
    "_ZNSt3__113basic_ostreamIcNS_11char_traitsIcEEE6sentryC1* "
    "_ZNSt3__113basic_istreamIcNS_11char_traitsIcEEE6sentryC1* "
    "_ZNSt3__113basic_istreamIcNS_11char_traitsIcEEErsER* _ZNSt3__113basic_istreamIcNS_11char_traitsIcEEE3getEP* "
    "_ZNSt3__113basic_istreamIcNS_11char_traitsIcEEE4read* _ZNSt3__113basic_istreamIcNS_11char_traitsIcEEE7getline*";

constexpr std::string_view kStreams =
    "So* Si* Sd* St7__cxx1118basic_stringstreamIc* St7__cxx1119basic_ostringstreamIc* "
    "St7__cxx1119basic_istringstreamIc* St3__113basic_ostreamIc* St3__113basic_istreamIc* St3__114basic_iostreamIc*";

constexpr std::string_view kOnStreams =
    "_ZSt16__ostream_insertIc* _ZStls* _ZStrs* _ZSt4endlIc* _ZSt5flushIc* _ZSt4endsIc* _ZSt2wsIc* _ZSt7getlineIc*";

constexpr std::string_view kOutside =
    "getc ungetc fread read writev getwc putwc ungetwc fopen fopen64 fdopen open openat poll ioctl getentropy "
    "getrandom arc4random";

bool lists(std::string_view list, std::string_view name) {
  return std::ranges::any_of(std::views::split(list, ' '), [&](const auto& word) {
    const std::string_view entry(word.begin(), word.end());
    return entry.ends_with('*') ? name.starts_with(entry.substr(0, entry.size() - 1)) : name == entry;
  });
}

// Whether it is a member of one of the classes.
bool lists_class_of(std::string_view classes, std::string_view name) {
  return name.starts_with("_ZN") &&
         lists(classes, name.substr(std::min(name.find_first_not_of("KRO", 3), name.size())));
}

}  // namespace

ImportEffect effect_of_import(std::string_view name) {
  const bool has_suffix = name.ends_with('f') || name.ends_with('l');
  if (lists(kPure, name) || lists(kMathematics, name) ||
      (has_suffix && lists(kMathematics, name.substr(0, name.size() - 1)))) {
    return ImportEffect::kPure;
  }
  if (lists(kContained, name) || (name.starts_with("_ZSt") && name.find("__throw_") != std::string_view::npos)) {
    return ImportEffect::kContained;
  }
  if (lists_class_of(kObjects, name)) {
    return name.starts_with("_ZNK") ? ImportEffect::kReadsObject : ImportEffect::kWritesObject;
  }
  if (lists(kReadFirst, name)) return ImportEffect::kReadsObject;
  return lists(kWriteFirst, name) ? ImportEffect::kWritesObject : ImportEffect::kUnknown;
}

ImportEffect effect_on_second_argument(std::string_view name) {
  if (lists(kWriteSecond, name)) return ImportEffect::kWritesObject;
  const bool copies = name.ends_with("1ERKS_") || name.ends_with("2ERKS_") || name.ends_with("aSERKS_");
  return copies && effect_of_import(name) == ImportEffect::kWritesObject ? ImportEffect::kReadsObject
                                                                         : ImportEffect::kContained;
}

StreamArgument stream_argument_of(std::string_view name) {
  const auto has = [&](std::string_view part) { return name.find(part) != std::string_view::npos; };
  if (lists(kOnStreams, name)) return StreamArgument::kFirst;
  if (!lists_class_of(kStreams, name)) return StreamArgument::kNone;
  if (has("6sentry")) return has("6sentryC") ? StreamArgument::kSecond : StreamArgument::kNone;
  const bool is_whole = std::ranges::none_of(std::array{"C1", "C2", "D0", "D1", "D2"}, has);
  return is_whole ? StreamArgument::kFirst : StreamArgument::kNone;
}

bool reaches_outside(std::string_view name) { return lists(kOutside, name); }

}  // namespace fencepost::checker
