// From changed IR to the next version of a document.
#pragma once

#include "engine/document/FileVersion.h"
#include "engine/edit/Draft.h"

namespace loupe::engine {

struct Revision {
  FileVersionPtr document;
  /// These edits turn the previous text into that of `document`.
  std::vector<Edit> edits;
};

/// The draft of each part that may have changed, by the part's index.
using Drafts = std::map<size_t, std::unique_ptr<Draft>>;

/// Edits the text to spell the drafts, parses it again, and makes sure that it means what they do.
/// With no edits, the document is the same one.
llvm::Expected<Revision> revise(const FileVersionPtr &document, const Drafts &drafts);

} // namespace loupe::engine
