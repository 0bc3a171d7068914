"""Lets `sepsis_warehouse.train` be both a module, which users import from and run, and its function."""

import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any


class _CallableModule(ModuleType):
    def __call__(self, *arguments: Any, **options: Any) -> Any:
        return self.__wrapped__(*arguments, **options)


def make_module_callable[F: Callable[..., Any]](function: F) -> F:
    """Calling the function's module calls the function, and shows its signature."""
    module = sys.modules[function.__module__]
    module.__class__ = _CallableModule
    vars(module)["__wrapped__"] = function
    return function
