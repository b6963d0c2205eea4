"""Score a fold's held-out rows with scikit-learn's scorers."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from kernelproof.formula.functions import Floats
from kernelproof.tiles.gram import Indexes


@dataclass(frozen=True)
class Judge:
    scorers: Mapping[str, Any]
    targets: NDArray[Any]
    weights: Floats | None

    @property
    def needs_models(self) -> bool:
        """scikit-learn's own scorers ask only for the answers at the held-out rows."""
        return self.needs_probabilities or not all(
            type(scorer).__module__.startswith("sklearn.") for scorer in self.scorers.values()
        )

    @property
    def needs_probabilities(self) -> bool:
        return any(
            getattr(scorer, "_response_method", None) in ("predict_proba", "predict_log_proba")
            for scorer in self.scorers.values()
        )

    def __call__(self, model: Any, rows: Any, test: Indexes) -> dict[str, float]:
        return {name: self._score(own, model, rows, test) for name, own in self.scorers.items()}

    def _score(self, scorer: Any, model: Any, rows: Any, test: Indexes) -> float:
        function = getattr(scorer, "_score_func", scorer)
        takes = inspect.signature(function).parameters.keys() & {"sample_weight", "kwargs"}
        given = {} if self.weights is None or not takes else {"sample_weight": self.weights[test]}
        return float(scorer(model, rows, self.targets[test], **given))
