"""Is my similarity function a valid kernel? Proofs, exact counterexamples, feature maps and SVMs.

The public names are listed in `__init__.pyi`. They load on first use, so that proving never pays
for importing scikit-learn or Numba.
"""

import lazy_loader

from kernelproof import display

__version__ = "0.1.0"

display.register(
    {
        "proof as text": "kernelproof.render.proof:proof_text",
        "proof as HTML": "kernelproof.report.notebook:proof_fragment",
        "witness as HTML": "kernelproof.report.notebook:witness_fragment",
        "kernel as HTML": "kernelproof.report.notebook:kernel_fragment",
        "range as HTML": "kernelproof.report.range_page:range_fragment",
        "range as a page": "kernelproof.report.range_page:range_page",
        "table as HTML": "kernelproof.report.table_page:table_fragment",
        "verdict as HTML": "kernelproof.report.verdict_page:verdict_fragment",
        "verdict as a page": "kernelproof.report.verdict_page:verdict_page",
    }
)

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
