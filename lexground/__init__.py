"""What do these sentences determine about the meanings of their words?

Each command is a function of the same name, such as `solve`, `check` and `predict`. It takes a
`Corpus`, a path or a data frame, and returns a result with `.rows()`, `.to_json()` and `.plot()`.
"""

import os
from importlib import import_module
from types import FunctionType

import lazy_loader

# In a clone, the other layers are links to the folders beside this one. Git writes a link as a
# plain file where the system has none.
if os.path.isfile(os.path.join(__path__[0], "runtime")):
    __path__.append(os.path.dirname(__path__[0]))

from lexground.runtime.result import Result as _Result

# The public names are listed in `__init__.pyi`, and each is imported on first use.
_imported, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

# Results lie below the code that draws them, so they are handed it from here.
_Result.draw = lambda result: import_module("lexground.commands.figures").plot(result)


def __getattr__(name: str) -> object:
    value = _imported(name)
    if isinstance(value, FunctionType):
        value = globals()[name] = import_module("lexground.arguments").accepting(value)
        # Pickle finds a function by its module and name, as when it is sent to a pool.
        value.__module__ = __name__
    return value
