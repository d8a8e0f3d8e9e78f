#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/RecordLayout.h>

#include "models/checker/instrument/bit_fields.hpp"

namespace fencepost::checker {

void annotate_bit_field_runs(clang::RecordDecl& record) {
  const bool has_bit_fields = llvm::any_of(record.fields(), [](const auto* field) { return field->isBitField(); });
  if (!has_bit_fields || record.isUnion() || record.isDependentType() || record.isInvalidDecl()) return;
  clang::ASTContext& context = record.getASTContext();
  const clang::ASTRecordLayout& layout = context.getASTRecordLayout(&record);

  // In bits. Clang keeps a run whole unless one of its fields starts a byte.
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  bool may_be_split = false;
  const auto finish_run = [&] {
    if (std::exchange(may_be_split, false)) {
      const std::string text = (kBitFieldRun + " " + llvm::Twine(begin / 8) + " " + llvm::Twine((end + 7) / 8)).str();
      record.addAttr(clang::BTFDeclTagAttr::CreateImplicit(context, text));
      record.addAttr(clang::BPFPreserveAccessIndexAttr::CreateImplicit(context));
      record.addAttr(clang::StandaloneDebugAttr::CreateImplicit(context));
    }
    begin = end = 0;
  };
  for (const clang::FieldDecl* field : record.fields()) {
    const std::uint64_t width =
        field->isBitField() ? field->getBitWidth()->EvaluateKnownConstInt(context).getZExtValue() : 0;
    if (width == 0) {
      finish_run();
      continue;
    }
    const std::uint64_t offset = layout.getFieldOffset(field->getFieldIndex());
    if (end == 0) begin = offset;
    may_be_split |= end != 0 && offset % 8 == 0;
    end = offset + width;
  }
  finish_run();
}

}  // namespace fencepost::checker
