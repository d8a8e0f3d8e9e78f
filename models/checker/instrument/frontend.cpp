// What must be done before there is IR. Clang loads this with -fplugin.
#include <clang/AST/ASTConsumer.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/Builtins.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Sema.h>

#include <cstdlib>

#include "models/checker/abi/hooks.hpp"
#include "models/checker/instrument/bit_fields.hpp"

namespace fencepost::checker {
namespace {

struct TestedLibrary {
  llvm::StringRef name;
  llvm::StringRef macro;
  unsigned divisor;  // Of the macro's value, to give the major version.
  unsigned oldest;
  unsigned newest;
};
constexpr std::array<TestedLibrary, 2> kTestedLibraries = {
    {{"libstdc++", "_GLIBCXX_RELEASE", 1, 12, 16}, {"libc++", "_LIBCPP_VERSION", 10'000, 19, 19}}};

// The runtime models a library's exported functions, and another version may give them another meaning.
class VersionCheck final : public clang::PPCallbacks {
 public:
  explicit VersionCheck(const clang::Preprocessor& preprocessor) : preprocessor_(preprocessor) {}

  void MacroDefined(const clang::Token& name, const clang::MacroDirective* directive) override {
    for (const TestedLibrary& library : kTestedLibraries) {
      if (name.getIdentifierInfo()->getName() != library.macro) continue;
      const auto tokens = directive->getMacroInfo()->tokens();
      unsigned version = 0;
      if (!tokens.empty()) llvm::to_integer(preprocessor_.getSpelling(tokens.front()), version, 10);
      version /= library.divisor;
      if (version >= library.oldest && version <= library.newest) continue;
      llvm::errs() << library.name << ' ' << version << " is untested: fencepost checks programs with " << library.name
                   << ' ' << library.oldest;
      if (library.newest != library.oldest) llvm::errs() << " to " << library.newest;
      std::_Exit(kUntestedLibraryStatus);
    }
  }

 private:
  const clang::Preprocessor& preprocessor_;
};

// Makes __has_builtin true of what headers/fencepost_gcc.h defines. The number is never used, since a macro comes
// first.
class GccBuiltins final : public clang::PPCallbacks {
 public:
  void MacroDefined(const clang::Token& name, const clang::MacroDirective* /*directive*/) override {
    clang::IdentifierInfo& word = *name.getIdentifierInfo();
    if (word.isStr("__builtin_clear_padding")) word.setBuiltinID(clang::Builtin::BI__builtin_launder);
  }
};

// The pass recognises bit-fields by the debug information, so no function may go without.
void keep_debug_information(clang::Decl& declaration) {
  if (llvm::isa<clang::FunctionDecl>(declaration)) declaration.dropAttr<clang::NoDebugAttr>();
  if (const auto* scope = llvm::dyn_cast<clang::DeclContext>(&declaration)) {
    for (clang::Decl* inner : scope->noload_decls()) keep_debug_information(*inner);
  }
}

// Prepares each declaration as it is completed.
//
// A library declares std::string an `extern template`, so that its members come from the shared library, where no
// access is seen. This takes that back: they are compiled into the program like those of any other container.
class Preparer final : public clang::ASTConsumer {
 public:
  explicit Preparer(clang::CompilerInstance& compiler) : compiler_(compiler) {}

  void HandleTagDeclDefinition(clang::TagDecl* declaration) override {
    if (auto* record = llvm::dyn_cast<clang::RecordDecl>(declaration)) annotate_bit_field_runs(*record);
    // The classes inside a string count as well.
    const auto* type = llvm::dyn_cast<clang::CXXRecordDecl>(declaration);
    const clang::DeclContext* outer = declaration->getParent()->isRecord() ? declaration->getParent() : declaration;
    const auto* string = llvm::dyn_cast<clang::ClassTemplateSpecializationDecl>(outer);
    if (type == nullptr || string == nullptr) return;
    if (string->isInStdNamespace() && string->getName() == "basic_string") strings_.push_back(type);
  }

  // A lambda at file scope is no top-level declaration.
  void HandleTranslationUnit(clang::ASTContext& context) override {
    keep_debug_information(*context.getTranslationUnitDecl());
  }

  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    for (clang::Decl* declaration : group) keep_debug_information(*declaration);
    if (!group.isSingleDecl() || !llvm::isa<clang::NamespaceDecl>(group.getSingleDecl())) return true;
    // Asking for a member may define another kind of string.
    for (const clang::CXXRecordDecl* type : std::vector(strings_)) {
      for (clang::CXXMethodDecl* member : type->methods()) {
        if (member->getTemplateSpecializationKind() != clang::TSK_ExplicitInstantiationDeclaration) continue;
        // As if nobody had asked for it yet. If somebody has, ask again.
        clang::MemberSpecializationInfo& specialization = *member->getMemberSpecializationInfo();
        specialization.setTemplateSpecializationKind(clang::TSK_ImplicitInstantiation);
        specialization.setPointOfInstantiation({});
        if (member->isUsed()) compiler_.getSema().MarkFunctionReferenced(member->getLocation(), member);
      }
    }
    return true;
  }

 private:
  clang::CompilerInstance& compiler_;
  std::vector<const clang::CXXRecordDecl*> strings_;
};

class Frontend final : public clang::PluginASTAction {
 protected:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef /*file*/) override {
    compiler.getPreprocessor().addPPCallbacks(std::make_unique<VersionCheck>(compiler.getPreprocessor()));
    compiler.getPreprocessor().addPPCallbacks(std::make_unique<GccBuiltins>());
    return std::make_unique<Preparer>(compiler);
  }
  bool ParseArgs(const clang::CompilerInstance& /*compiler*/, const std::vector<std::string>& /*words*/) override {
    return true;
  }
  ActionType getActionType() override { return AddBeforeMainAction; }
};

const clang::FrontendPluginRegistry::Add<Frontend> kRegistration("fencepost", "Prepares code for the model checker");

}  // namespace
}  // namespace fencepost::checker
