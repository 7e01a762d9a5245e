"""Run a model on a release, or import replies made elsewhere, and score them."""

from .evaluation import evaluate
from .importing import import_replies
from .run import Run
from .scoring import score
from .selection import prompts, write_prompts

__all__ = ["Run", "evaluate", "import_replies", "prompts", "score", "write_prompts"]
