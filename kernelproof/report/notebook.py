"""How proofs, witnesses and kernels show themselves in Jupyter."""

from kernelproof.algebra.kernel import Kernel
from kernelproof.logic.proof import Proof
from kernelproof.logic.transforms.witness import SpectralWitness
from kernelproof.logic.witness import Witness
from kernelproof.render.properties import NOUNS
from kernelproof.render.spectral import spectral_finding, spectral_working
from kernelproof.render.witness import settings_text
from kernelproof.report.claim_view import claim_parts
from kernelproof.report.page import folded, fragment, header, paragraphs, section
from kernelproof.report.proof_view import proof_section
from kernelproof.report.witness_view import points_view


def proof_fragment(proof: Proof) -> str:
    steps = proof_section(proof)  # replays it, so that a faulty proof never gets the badge
    return fragment(
        header(
            "holds",
            "PROVED",
            *claim_parts(proof.claim, f"is {NOUNS[proof.claim.property]}", "for all"),
        ),
        steps,
    )


def witness_fragment(witness: Witness) -> str:
    """Without its claim, a witness has no Gram matrix to draw."""
    settings = [f"With {settings_text(witness)}."] if settings_text(witness) else []
    if isinstance(witness, SpectralWitness):
        finding = spectral_finding(witness)
        body = paragraphs([finding[0].upper() + finding[1:], *spectral_working(witness)])
    else:
        body = points_view(witness)
    return fragment(section(f"Witness: {witness.kind}", paragraphs(settings), body))


def kernel_fragment(kernel: Kernel) -> str:
    proof = kernel.proof
    return fragment(
        header("holds", "KERNEL", *claim_parts(proof.claim, "is a kernel", "for all")),
        folded("Show why", proof_section(proof)),
    )
