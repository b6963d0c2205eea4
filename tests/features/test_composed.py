"""Feature maps in terms of the maps of unknown kernels."""

import json

import pytest

import kernelproof as kp


@pytest.mark.parametrize(
    ("formula", "assume", "features"),
    [
        ("k1(x,z) + k2(x,z) + 2", "", ["φ_k1(x)", "φ_k2(x)", "sqrt(2)"]),
        ("k1(x,z)*(k2(x,z) + 1)", "", ["φ_k1(x) ⊗ (φ_k2(x), 1)"]),
        ("(f(x) + 1)*k1(x,z)^3*(f(z) + 1)", "", ["(f(x) + 1)*(φ_k1(x)^⊗3)"]),
        ("k1(f(x),f(z))", "", ["φ_k1(f(x))"]),
        ("k1(x,z)/sqrt(k1(x,x)*k1(z,z))", "k1(x,x) > 0", ["(1/sqrt(k1(x, x)))*φ_k1(x)"]),
        ("k1(x,z) - k1(x,0) - k1(0,z) + k1(0,0)", "", ["φ_k1(x) - φ_k1(0)"]),
        ("1/(1 - k1(x,z))", "k1(x,x) < 1", ["(sqrt(c_m)*φ_k1(x)^⊗m for m = 0, 1, ...)"]),
        ("x^T A z", "A is psd", ["B@x"]),
        ("sin(x)^T A sin(z) + x^T B z", "A, B are psd", ["B_A@sin(x)", "B_B@x"]),
        ("sum(w*x*z)", "w is a vector, w >= 0", ["sqrt(w)*x"]),
    ],
)
def test_the_map_follows_the_closure_rules(formula, assume, features):
    assert kp.feature_map(formula, assume=assume).features == features


def test_the_map_is_written_in_every_format(cli):
    phi = kp.feature_map("exp(k_1(x,z))*k2(x,z)")
    assert r"\otimes \varphi_{k_{2}}" in phi.derivation("latex")
    assert r"\sqrt{m!}" in phi.derivation("markdown")
    data = json.loads(cli("features", "k1(x,z) + k2(x,z)", "--json").out)
    assert (data["features"], data["count"]) == (["φ_k1(x)", "φ_k2(x)"], None)


def test_an_array_gives_features_with_values():
    phi = kp.feature_map("x^T A z", A=[[2, 1], [1, 2]])
    first, second = phi.transform([[1, 0], [0, 1]])
    assert first @ second == pytest.approx(1)


def test_what_cannot_be_given_is_refused():
    with pytest.raises(kp.InputError, match="no values"):
        kp.feature_map("k1(x,z)").transform([[1]])
    with pytest.raises(kp.InputError, match="no closed form"):
        kp.feature_map("exp(-abs(f(x) - f(z)))")
    with pytest.raises(kp.NotAKernelError):
        kp.feature_map("k1(x,z) - k2(x,z)")
