"""Edit any BPMN 2.0 file and get the same file back with only that changed: checked, and drawn.

Start with `Diagram.open`. Operations and results are plain dictionaries, whose types are in `bpmn_native.types`.
"""

from . import types
from ._assistant import Assistant, Conversation
from ._diagram import Diagram, Svg
from ._errors import (
    BpmnError,
    InternalError,
    MalformedError,
    ProviderError,
    RefusedError,
    StaleError,
    UnreadableError,
    UnusableError,
)
from ._merge import Merged, merge
from ._project import Project
from ._providers import AsyncProvider, Provider
from ._rust import __version__
from ._schemas import Tool, schema, tools

__all__ = [
    "Assistant",
    "AsyncProvider",
    "BpmnError",
    "Conversation",
    "Diagram",
    "InternalError",
    "MalformedError",
    "Merged",
    "Project",
    "Provider",
    "ProviderError",
    "RefusedError",
    "StaleError",
    "Svg",
    "Tool",
    "UnreadableError",
    "UnusableError",
    "__version__",
    "merge",
    "schema",
    "tools",
    "types",
]
