import pytest

import kernelproof as kp
from kernelproof.latex.translation import plain_assumptions, plain_domain, translate
from tests.latex.test_readings import as_written


@pytest.mark.parametrize(
    ("clause", "domain"),
    [
        ("", "R"),
        (r", \quad x, y \in \mathbb{R}^3", "R^3"),
        (r", \quad x, y \in \mathbb{R}^d", "R^n"),
        (r" \text{ for all } x, y \in [0, 1]", "[0,1]"),
        (r", \; x, y \in \mathbb{S}^2", "sphere^3"),
        (r", \; x, y \in S^{d-1}", "sphere^n"),
        (r", \; x, y \in \mathbb{R}_+^2", "[0,inf)^2"),
        (r", \; x, y \in \{0,1\}^d", "{0,1}^n"),
        (r", \; x \in \mathbb{Z}", "Z"),
        (r", \quad x, y \geq 0", "[0,inf)"),
        (r", \quad x, y > 0", "(0,inf)"),
        (r", \quad 0 \le x, y < 1", "[0,1)"),
        (r", \quad -1 < x < 1, -1 < y < 1", "(-1,1)"),
        (r", \quad \forall x, y \in \mathcal{X}", "R"),
    ],
)
def test_a_clause_on_the_inputs_gives_the_domain(clause, domain):
    assert str(as_written(r"k(x,y) = \exp(-|x-y|)" + clause).domain) == domain


def test_a_domain_that_is_given_takes_the_place_of_the_clause_and_the_report_says_so():
    verdict = kp.verify(r"K(s,t) = \min(s,t), \quad s,t \ge 0", "R")
    assert (verdict.status, verdict.domain) == ("refuted", "R")
    assert "own, [0,inf)" in str(verdict)


@pytest.mark.parametrize(
    ("clause", "assumed"),
    [
        (r"a, b > 0", ["a > 0", "b > 0"]),
        (r"a \in (0, 2], \quad b \neq 1", ["0 < a <= 2", "b != 1"]),
        (r"0 < a < \infty \text{ and } b \in \mathbb{N}", ["0 < a", "b in N"]),
        (r"a \geq \frac{b+1}{2}", ["a >= (b + 1)/2"]),
        (r"a = 0, 1, 2, \dots", ["a in Z", "a >= 0"]),
        (r"a \in \mathbb{R}^+", ["a in (0,inf)"]),
    ],
)
def test_a_clause_on_parameters_is_an_assumption(clause, assumed):
    claim = as_written(r"k(x,y) = a + b\,xy, \quad " + clause)
    assert list(claim.assumptions.texts) == assumed


def test_the_letter_of_the_dimension_is_n_in_the_assumptions_too():
    claim = as_written(
        r"\phi(h) = (1-\|h\|)_+^\nu, \quad h \in \mathbb{R}^d", None, "nu >= (d+1)/2"
    )
    assert (str(claim.domain), claim.assumptions.texts) == ("R^n", ("nu >= (n + 1)/2",))


@pytest.mark.parametrize(
    ("text", "formula", "declared"),
    [
        (r"\sum_{i=1}^d (x_i - x'_i)^2/\ell_i^2", "sum((x-z)^2/ell^2)", ["ell is a vector"]),
        (r"\cos(\boldsymbol\mu^\top(x-y))", "cos(dot(mu,x-z))", ["mu is a vector"]),
        (r"x^\top A y", "dot(x,A@z)", ["A is a matrix"]),
        (r"x^T A^T A y", "dot(A@x,A@z)", ["A is a matrix"]),
        (r"\|L(x-y)\|", "norm(L@(x-z))", ["L is a matrix"]),
        (r"(x-y)'\Sigma^{-1}(x-y)", "dot(x-z,inv(Sigma)@(x-z))", ["Sigma is pd"]),
        (r"x^\top M y, \quad M \succeq 0", "dot(x,M@z)", ["M is psd"]),
        (r"g(x)\,k_1(x,y)\,g(y)", "g(x)*k_1(x,z)*g(z)", ["g is a function", "k_1 is a kernel"]),
    ],
)
def test_vectors_matrices_and_unknowns_are_declared(text, formula, declared):
    found = translate(text)
    assert found.formula.replace(" ", "") == formula
    assert sorted(found.assume) == declared


@pytest.mark.parametrize(
    ("text", "assume", "status"),
    [
        (r"k(x,x') = \exp(-\sum_{d=1}^D (x_d-x'_d)^2/\ell_d^2)", "", "proved"),
        (r"k(x,y) = \exp(-\frac12(x-y)^T\Sigma^{-1}(x-y))", "", "proved"),
        (r"k(x,y) = \exp(-(x-y)^T\Lambda^{-1}(x-y))", "Lambda is psd", "proved"),
        (r"k(x,y) = \exp(-(x-y)^\top\Theta^{-2}(x-y))", "", "proved"),
        (r"k(x,y) = x^\top A y", "", "refuted"),
        (r"k(x,y) = \ell(x)\,k_1(x,y)\,\ell(y)", "ell(x) > 0", "proved"),
        (r"k(x,y) = \frac{k_1(x,y)}{\sqrt{k_1(x,x)k_1(y,y)}}, \quad k_1(x,x) > 0", "", "proved"),
        (r"K(x,z) = K_1(x,z) - \kappa(x,z)", "", "refuted"),
        (r"C(h;u) = \exp(-\|h\|-|u|)", "", "proved"),
        (r"\phi(r) = (1-r)_+^\nu, \quad \nu \ge \frac{d+1}{2}", "", "proved"),
    ],
)
def test_the_wider_language_is_decided_from_latex(text, assume, status):
    verdict = kp.verify(text, assume=assume)
    assert verdict.status == kp.check(verdict.to_json()).status == status


def test_n_with_an_assumption_is_no_degree():
    with pytest.raises(kp.FormulaError, match="another letter for a degree"):
        kp.verify(r"(1 + x^\top y)^n", "R^n", "n in N")


def test_a_domain_and_assumptions_may_be_latex_by_themselves():
    assert plain_domain(r"$[0, \infty)^2$") == "[0,inf)^2"
    assert plain_assumptions(r"\nu = \tfrac32") == ["nu == 3/2"]
    verdict = kp.verify("exp(-norm(x-z)^alpha)", r"\mathbb{R}^d", r"\alpha \in (0,2]")
    assert (verdict.status, verdict.domain) == ("proved", "R^n")


def test_the_report_says_how_it_was_read_and_the_saved_formula_is_plain():
    verdict = kp.verify(r"C(h) = e^{-h^2/2\ell^2}, \quad \ell > 0")
    assert verdict.formula == "exp(-norm(x-z)^2/(2*ell^2))"
    for shown in (str(verdict), verdict.to_html()):
        assert "is the distance" in shown
        assert "after a slash" in shown
    assert kp.check(verdict.to_json()).status == "proved"


def test_latex_is_taken_wherever_a_formula_is():
    text = r"k(\mathbf{x},\mathbf{y}) = (\mathbf{x}^\top\mathbf{y} + 1)^2"
    assert kp.kernel(r"K(s,t) = (st + \sigma_0)^2", sigma_0=1)(1, 2) == 9
    assert len(kp.feature_map(text, dim=2).features) == 6
    model = kp.SVC(kernel=text, C=10).fit([[0, 0], [2, 0]], ["no", "yes"])
    assert model.predict([[1.9, 0]]).tolist() == ["yes"]


@pytest.mark.parametrize(
    ("text", "assume"),
    [
        ("k(s,t) = min(s,t)", "s >= 0, t >= 0"),
        (r"K(s,t) = \min(s,t)", r"s,t \ge 0"),
        ("min(x,y)", "y >= 0"),
        ("1 - r", "r < 1"),
        (r"C(h) = 1 - \frac{h}{2}", "h < 1"),
    ],
)
def test_an_assumption_on_a_renamed_input_is_refused(text, assume):
    with pytest.raises(kp.InputError, match="give a domain"):
        kp.verify(text, assume=assume)


def test_a_bound_on_vectors_holds_for_each_coordinate():
    verdict = kp.verify(r"K(x,y) = (1-\|x-y\|)_+, \quad x, y \ge 0", timeout=60)
    assert (verdict.status, str(verdict.claim.domain)) == ("refuted", "[0,inf)^n")


def test_a_value_for_an_unused_d_is_the_dimension():
    assert kp.verify(r"k(r) = (1-r)_+^2, \quad d = 3", timeout=60).status == "proved"
    assert kp.verify(r"k(r) = (1-r)_+, \quad d = 3", timeout=60).status == "refuted"


def test_a_strict_sign_makes_a_matrix_definite():
    assert "A is pd" in kp.verify(r"x^\top A y, \quad A \succ 0").to_dict()["assume"]


def test_a_lag_after_a_transposed_vector_is_a_vector():
    assert kp.verify(r"k(\tau) = \cos(\mu^\top \tau)", "R^2", timeout=60).status == "proved"


def test_a_kernel_can_require_positive_values():
    assert kp.kernel("x*z + c^2", c=2, positive=True)(1, 1) == 5
    with pytest.raises(kp.InputError, match="c > 0"):
        kp.kernel("x*z + c^2", c=-2, positive=True)


@pytest.mark.parametrize(
    ("pairs", "domain"),
    [
        (r"\mathbb{R}^2", "R"),
        (r"[0,1]^2", "[0,1]"),
        (r"\mathbb{R} \times \mathbb{R}", "R"),
        (r"\mathbb{R}^d \times \mathbb{R}^d", "R^n"),
    ],
)
def test_a_set_of_pairs_is_the_square_of_the_domain(pairs, domain):
    verdict = kp.verify(rf"k(x,y) = e^{{-|x-y|}}, \quad (x,y) \in {pairs}")
    assert str(verdict.claim.domain) == domain


def test_a_condition_with_an_index_holds_for_each_numbered_parameter():
    verdict = kp.verify(r"k(x,y) = \theta_0 + \theta_1 xy, \quad \theta_i \ge 0", timeout=60)
    assert verdict.status == "proved"
    assert verdict.to_dict()["assume"] == ["theta_0 >= 0", "theta_1 >= 0"]
