"""The public surface. `lazy_loader` reads this file, and so do type checkers."""

from . import testing as testing
from .algebra.basic import (
    RBF as RBF,
    FeatureKernel as FeatureKernel,
    Linear as Linear,
    Polynomial as Polynomial,
)
from .algebra.bilinear import Bilinear as Bilinear
from .algebra.kernel import Constant as Constant, Kernel as Kernel, exp as exp
from .equations.primal import spell_out as spell_out
from .errors import (
    ClosureError as ClosureError,
    EvidenceError as EvidenceError,
    FormulaError as FormulaError,
    InputError as InputError,
    KernelproofError as KernelproofError,
    KernelproofWarning as KernelproofWarning,
    NotAKernelError as NotAKernelError,
    UnprovedKernelError as UnprovedKernelError,
)
from .estimators.classifier import SVC as SVC
from .estimators.novelty import OneClassSVM as OneClassSVM
from .estimators.nu import NuSVC as NuSVC, NuSVR as NuSVR
from .estimators.regressor import SVR as SVR
from .estimators.ridge import KernelRidge as KernelRidge
from .estimators.search.tuned import SVCCV as SVCCV, SVRCV as SVRCV
from .features.maps import feature_map as feature_map
from .kernels.front_door import kernel as kernel, verify as verify
from .kernels.ranges import valid_range as valid_range
from .kernels.standard import (
    Chi2 as Chi2,
    Cosine as Cosine,
    Intersection as Intersection,
    Laplacian as Laplacian,
    Matern as Matern,
    Periodic as Periodic,
    RationalQuadratic as RationalQuadratic,
    Tanimoto as Tanimoto,
)
from .logic.proof import Proof as Proof
from .logic.transforms.witness import SpectralWitness as SpectralWitness
from .logic.witness import Witness as Witness
from .models.file import load as load, save as save
from .tables.decide import verify_table as verify_table
from .tables.distances import verify_distances as verify_distances
from .tables.graphs import (
    diffusion_kernel as diffusion_kernel,
    random_walk_kernel as random_walk_kernel,
    regularized_laplacian_kernel as regularized_laplacian_kernel,
)
from .tables.repair import repair_table as repair_table
from .transformers.exact import ExactFeatures as ExactFeatures
from .transformers.fourier import RandomFourierFeatures as RandomFourierFeatures
from .transformers.nystrom import NystromFeatures as NystromFeatures
from .verdicts.ranges import Range as Range
from .verdicts.saved import check as check
from .verdicts.verdict import Verdict as Verdict

__version__: str
