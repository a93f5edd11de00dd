#include "gui/widgets/BoardDialog.h"

#include "gui/model/Strings.h"
#include "gui/widgets/Theme.h"

#include <QtWidgets>

namespace loupe::gui {

std::optional<Board> runBoardDialog(QWidget *parent, const Board &current) {
  QDialog dialog(parent);
  dialog.setWindowTitle(QObject::tr("Your Board"));
  auto *note =
      new QLabel(QObject::tr("Measure copies a benchmark to a RISC-V Linux board with your own ssh, and runs "
                             "this file's code there. The login must need no password."));
  note->setWordWrap(true);
  auto *destination = new QLineEdit(qs(current.destination));
  destination->setObjectName("destination");
  destination->setPlaceholderText(QObject::tr("user@host"));
  auto *prefix = new QLineEdit(qs(current.prefix));
  prefix->setObjectName("prefix");
  prefix->setPlaceholderText(QObject::tr("Optional, such as taskset -c 0"));
  auto *problem = new ToneLabel;
  problem->setObjectName("problem");
  problem->say("");
  auto *buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
  auto *layout = new QFormLayout(&dialog);
  layout->addRow(note);
  layout->addRow(QObject::tr("&Destination:"), destination);
  layout->addRow(QObject::tr("&Before the program:"), prefix);
  layout->addRow(problem);
  layout->addRow(buttons);
  dialog.setMinimumWidth(460);

  const auto entered = [=] {
    return Board{destination->text().trimmed().toStdString(), prefix->text().toStdString()};
  };
  QObject::connect(buttons, &QDialogButtonBox::rejected, &dialog, &QDialog::reject);
  QObject::connect(buttons, &QDialogButtonBox::accepted, &dialog, [&] {
    if (llvm::Error error = checkDestination(entered().destination))
      problem->say(qs(llvm::toString(std::move(error))) + ".", Tone::Bad);
    else
      dialog.accept();
  });
  return dialog.exec() == QDialog::Accepted ? std::optional(entered()) : std::nullopt;
}

} // namespace loupe::gui
