#pragma once

#include <QObject>

#include <memory>

std::unique_ptr<QObject> makeDocumentTest();
std::unique_ptr<QObject> makeWindowTest();
std::unique_ptr<QObject> makeFilesTest();
std::unique_ptr<QObject> makeReviewTest();
std::unique_ptr<QObject> makeScreensTest();
std::unique_ptr<QObject> makeBoardTest();
