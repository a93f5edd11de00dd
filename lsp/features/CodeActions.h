// Code actions: each transform at the cursor and for the whole file, previews, and the engine's quick
// fixes.
#pragma once

#include "lsp/features/Worker.h"

namespace loupe::lsp {

inline constexpr llvm::StringLiteral quickFixKind = "quickfix";
inline constexpr llvm::StringLiteral rewriteKind = "refactor.rewrite";
inline constexpr llvm::StringLiteral previewKind = "refactor.preview";

/// Whether the user asked for the actions, and not the editor by itself.
bool isInvoked(const json::Value &params);

/// Whether the parameters of a code action request admit actions of this kind.
bool admitsKind(const json::Value &params, llvm::StringRef kind);

/// This is fast, because a rewrite's edit is left for `editFor`, unless the editor has no way to ask for it
/// later.
llvm::Expected<json::Array> codeActions(Engine &engine, const Editor &editor, const RequestContext &subject,
                                        const json::Value &params);

/// Returns a workspace edit. Fails if the text changes before it is ready.
llvm::Expected<json::Value> editFor(Engine &engine, const Editor &editor, const Target &target);

/// Has the editor apply that edit.
llvm::Expected<json::Value> applyThroughEditor(Engine &engine, ServerState &session, const Target &target);

} // namespace loupe::lsp
