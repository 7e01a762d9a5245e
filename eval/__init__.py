"""Run a model on a release, or import replies made elsewhere, and score them."""

from .checker import check_deadlines
from .comparing import compare
from .evaluation import evaluate
from .importing import import_replies
from .models.function import text_function
from .run import Run
from .scoring import score
from .selection import prompts, write_prompts

__all__ = [
    "Run",
    "check_deadlines",
    "compare",
    "evaluate",
    "import_replies",
    "prompts",
    "score",
    "text_function",
    "write_prompts",
]
