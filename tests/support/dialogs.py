"""Filling in the window's dialogs and forms."""

from PySide6.QtTest import QTest
from PySide6.QtWidgets import QDialog, QFileDialog, QLineEdit, QWidget


def dialog(driver, kind=QDialog):
    return next(each for each in driver.window.findChildren(kind) if each.isVisible())


def field(driver, name):
    return next(
        e for e in driver.window.findChildren(QWidget) if e.isVisible() and e.accessibleName() == name
    )


def retype(driver, name, text):
    driver.settle()
    target = field(driver, name)
    target.selectAll()
    QTest.keyClicks(target, text)
    driver.settle()


def confirm(driver):
    """Wait for a plan's preview, then carry it out."""
    plan = dialog(driver)
    driver.until(plan.confirm.isEnabled)
    plan.confirm.click()
    driver.settle()


def choose_path(driver, path):
    chooser = dialog(driver, QFileDialog)
    chooser.findChild(QLineEdit, "fileNameEdit").setText(str(path))
    chooser.accept()
    driver.settle()
