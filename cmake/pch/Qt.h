#include <QtWidgets>
#include <stop_token>
