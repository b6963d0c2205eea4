"""A seasonal kernel is valid for a time series, and invalid once a second column joins it."""

import numpy as np
from sklearn.gaussian_process.kernels import RBF, ExpSineSquared

import kernelproof as kp

seasonal = RBF(5.0) * ExpSineSquared()
for domain in ("R", "R^2"):
    verdict = kp.verify(seasonal, domain, timeout=60)
    print(f"{domain}: {verdict.status} now, and {verdict.trainable.status} within its bounds")

points = np.array(verdict.witness.points, dtype=float)
print(f"scikit-learn's own matrix has the eigenvalue {np.linalg.eigvalsh(seasonal(points))[0]:.3f}")
