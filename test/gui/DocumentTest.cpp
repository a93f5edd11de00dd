// The bytes behind the editor, and the mapping of lines through edits.
#include "test/gui/Suites.h"
#include "test/gui/User.h"

#include <random>

using namespace loupe;
using namespace loupe::gui;

class DocumentTest : public QObject {
  Q_OBJECT

  Folder folder;

  static QByteArray bytesOf(const EditedFile &document) {
    return QByteArray::fromStdString(document.bytes().get());
  }

  void load(EditedFile &document, const QByteArray &bytes) {
    require(!llvm::errorToBool(document.open(folder.write("in.mlir", bytes))), "cannot open");
  }

  static void addAwkwardTexts() {
    QTest::addColumn<QByteArray>("text");
    QTest::newRow("empty") << QByteArray();
    QTest::newRow("no final newline") << QByteArray("a\n\tb");
    QTest::newRow("BOM and CRLF") << QByteArray("\xEF\xBB\xBFone\r\n\r\ntwo\r\n");
    QTest::newRow("mixed line ends") << QByteArray("one\r\ntwo\nthree\rfour\r\r\n\n");
    QTest::newRow("Latin-1") << QByteArray("// caf\xE9 \xFF\xFF\xC3\n// \xED\xA0\x80 \xE2\x82");
    QTest::newRow("characters that Qt takes for breaks")
        << QByteArray("a\u2029b\u2028c\uFDD0\u00A0\uFFFC\n\uFEFF\uFFFD…¶\U0001F600\x0C\n");
    QTest::newRow("weights") << "x\n%w = dense<\"0x" + QByteArray(300'000, 'A') + "\"> : tensor<9xf32>\ny\n";
    QTest::newRow("a long line of words") << "// " + QByteArray("wordé ").repeated(9000) + "\r\nz\r\n";
  }

private slots:
  void editingEveryLineChangesNoOtherByte_data() { addAwkwardTexts(); }
  void editingEveryLineChangesNoOtherByte() {
    QFETCH(QByteArray, text);
    EditedFile document;
    load(document, text);
    QVERIFY(document.text()->characterCount() < 10'000);
    QTextCursor cursor(document.text());
    for (int line = 1; line <= document.text()->blockCount(); ++line) {
      cursor.setPosition(document.positionOf(line, 1));
      cursor.insertText("@");
    }
    QVERIFY(!llvm::errorToBool(document.save(folder.filePath("out.mlir"))));
    QByteArray expected =
        QByteArray(text).replace("\n", "\n@").insert(text.startsWith("\xEF\xBB\xBF") ? 3 : 0, '@');
    QCOMPARE(contentsOf(folder.filePath("out.mlir")), expected);

    cursor.select(QTextCursor::Document);
    cursor.removeSelectedText();
    while (document.text()->isUndoAvailable())
      document.text()->undo();
    QCOMPARE(bytesOf(document), text);
  }

  void appliedEditsGiveTheWorkersBytes_data() { addAwkwardTexts(); }
  void appliedEditsGiveTheWorkersBytes() {
    QFETCH(QByteArray, text);
    EditedFile document;
    load(document, text);
    const std::string newline = document.formatName().endsWith("CRLF") ? "\r\n" : "\n";
    std::mt19937 random(1);
    for (int trial = 0; trial < 25; ++trial) {
      std::string expected = text.toStdString();
      std::vector<std::vector<Edit>> rounds(2);
      for (std::vector<Edit> &edits : rounds) {
        const int64_t start = text.startsWith("\xEF\xBB\xBF") ? 3 : 0;
        std::vector<int64_t> places(6);
        for (int64_t &place : places) {
          place = std::uniform_int_distribution<int64_t>(start, std::ssize(expected))(random);
          place -= newline == "\r\n" && expected[place] == '\n' ? 1 : 0;
        }
        std::ranges::sort(places);
        for (size_t index = 0; index < places.size(); index += 2)
          edits.push_back({places[index], places[index + 1], random() % 2 ? "é" + newline + "new" : "x"});
        expected = applyEdits(expected, edits);
      }
      document.apply(rounds);
      QCOMPARE(bytesOf(document), QByteArray::fromStdString(expected));
      document.text()->undo();
      QCOMPARE(bytesOf(document), text);
      QVERIFY(!document.isModified());
    }
  }

  void newLinesTakeTheFilesLineEnd() {
    EditedFile document;
    load(document, "a\r\nb\r\n");
    document.paste(QTextCursor(document.text()), "x\ny\r\n");
    QCOMPARE(bytesOf(document), "x\r\ny\r\na\r\nb\r\n");
  }

  void anEllipsisTypedAfterFoldedWeightsIsJustThat() {
    const QByteArray weights = "dense<\"0x" + QByteArray(5000, '7') + "\">";
    EditedFile document;
    load(document, weights);
    QTextCursor cursor = document.text()->find("…");
    const QByteArray folded = document.bytesOf(cursor);
    QVERIFY(folded.size() > 4900);
    cursor.clearSelection();
    cursor.insertText("…");
    QCOMPARE(bytesOf(document).replace("…", ""), weights);
    QCOMPARE(bytesOf(document).count("…"), 1);
  }

  void columnsCountBytes() {
    EditedFile document;
    load(document, "\xEF\xBB\xBF\xC3\xA9\xFF" + QByteArray(2000, '0') + "%x");
    QCOMPARE(document.text()->characterAt(document.positionOf(1, 2004)), '%');
  }

  void aFailedOpenOrSaveLosesNothing() {
    EditedFile document;
    load(document, "kept\n");
    QTextCursor(document.text()).insertText("still ");
    QVERIFY(qs(llvm::toString(document.open(folder.path()))).contains("folder"));
    QVERIFY(qs(llvm::toString(document.open(folder.filePath("none")))).contains("No such file"));
    const QString locked = folder.write("locked.mlir", "old");
    QFile::setPermissions(locked, QFile::ReadOwner);
    QVERIFY(qs(llvm::toString(document.save(locked))).contains("Permission denied"));
    QCOMPARE(contentsOf(locked), "old");
    QCOMPARE(bytesOf(document), "still kept\n");
    QVERIFY(document.isModified());
  }

  void linesAreFollowedThroughEdits() {
    // Line 2 becomes three lines, line 4 goes, and a line comes before line 6.
    const LineMap map("1\n2\n3\n4\n5\n6\n", {{2, 3, "a\nb\nc"}, {6, 8, ""}, {10, 10, "new\n"}});
    QCOMPARE(map.forward({1, 1}), LineSpan({1, 1}));
    QCOMPARE(map.forward({2, 2}), LineSpan({2, 4}));
    QCOMPARE(map.forward({5, 6}), LineSpan({6, 8}));
    QCOMPARE(map.backward({3, 3}), LineSpan({2, 2}));
    QCOMPARE(map.backward({5, 6}), LineSpan({3, 5}));
    QCOMPARE(map.backward({7, 8}), LineSpan({6, 6}));
  }
};

std::unique_ptr<QObject> makeDocumentTest() { return std::make_unique<DocumentTest>(); }

#include "DocumentTest.moc"
