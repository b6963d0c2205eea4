"""Tell tumours apart with a kernel of one's own, which is proved valid before it is fitted.

Run it with: python examples/verified_svm.py
"""

import tempfile
from pathlib import Path

from sklearn.datasets import load_breast_cancer
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import kernelproof as kp

KERNEL = "exp(-g*norm(x-z)^2) + exp(-g*norm(x-z,1))/2"


def main() -> None:
    X, y = load_breast_cancer(return_X_y=True)
    X_train, X_test, y_train, y_test = train_test_split(X, y, stratify=y, random_state=0)

    # One proof covers every g that the search might try.
    print(repr(kp.verify(KERNEL, assume="g > 0")))

    pipeline = make_pipeline(StandardScaler(), kp.SVC(kernel=KERNEL))
    grid = {"svc__C": [1, 10], "svc__kernel__g": [0.003, 0.03]}
    search = GridSearchCV(pipeline, grid, cv=3).fit(X_train, y_train)
    print(f"chose {search.best_params_}, at {search.best_score_:.1%} in cross-validation")

    with tempfile.TemporaryDirectory() as folder:
        kp.save(search.best_estimator_, Path(folder, "model.json"))
        model = kp.load(Path(folder, "model.json"))  # which replays the proof
    print(f"test accuracy {model.score(X_test, y_test):.1%}")

    # A popular formula that is not a kernel never reaches the solver.
    try:
        pipeline.set_params(svc__kernel="tanh(dot(x,z))").fit(X_train, y_train)
    except kp.NotAKernelError as error:
        print(repr(error.verdict))


if __name__ == "__main__":
    main()
