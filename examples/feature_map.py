"""Derive the features of a polynomial kernel, check them, and read an SVM's boundary off them.

python examples/feature_map.py
"""

import numpy as np

import kernelproof as kp

kernel = kp.Polynomial(degree=2, c=1)
phi = kp.feature_map(kernel, dim=2)
print(phi.derivation(at=[[1, 2], [-1, 3]]), end="\n\n")

rings = np.array([[1, 0], [-1, 0], [0, 1], [0, -1], [3, 0], [-3, 0], [0, 3], [0, -3]])
features = phi.transform(rings)
print("The features give the Gram matrix:", np.allclose(features @ features.T, kernel.gram(rings)))

model = kp.SVC(kernel=kernel, C=10).fit(rings, ["inner"] * 4 + ["outer"] * 4)
print(kp.spell_out(model))
