"""The display of "Methods for lists" defines what the library minimises."""

from tools.steps import Chapter

steps = Chapter()
steps.section("4K", definitions=["4K"])
