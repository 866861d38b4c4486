"""What physics guarantees, everywhere in each domain."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from cobaya_bbnet.model.domain import from_unit_box

unit_points = st.tuples(*[st.floats(0, 1)] * 4).map(np.array)


def step_along(emulator, unit, axis):
    """The abundances at the ends of a step of one hundredth of the range."""
    ends = np.array([unit, unit])
    ends[:, axis] = 0.99 * unit[axis] + np.array([0, 0.01])
    return emulator.predict(*from_unit_box(emulator.domain, ends).T)


@given(unit_points)
def test_outputs_are_finite_and_positive(emulator, unit):
    found = emulator.predict(*from_unit_box(emulator.domain, unit))
    assert all(0 < value < 0.4 for value in found)
    assert found.YHe < found.Yp


@given(unit_points)
def test_deuterium_falls_with_the_baryon_density(emulator, unit):
    before, after = step_along(emulator, unit, 0).DH
    assert after < before


@given(unit_points, st.sampled_from([1, 2, 3]))
def test_helium_rises_with_tau_n_dneff_and_kappa10(emulator, unit, axis):
    before, after = step_along(emulator, unit, axis).Yp
    assert after > before


@given(unit_points)
def test_faster_burning_leaves_less_deuterium_and_helium_3(emulator, unit):
    responses = emulator.predict_with_responses(*from_unit_box(emulator.domain, unit))[1]
    DH, He3H = (dict(zip(emulator.reactions, row, strict=True)) for row in responses[1:3])
    assert max(DH["d_p__He3_g"], DH["d_d__He3_n"], DH["d_d__t_p"], He3H["He3_d__a_p"]) < 0


@given(st.lists(unit_points, min_size=1, max_size=12))
def test_a_batch_equals_its_single_points(emulator, units):
    points = from_unit_box(emulator.domain, np.array(units))
    singles = [emulator.predict(*point) for point in points.tolist()]
    np.testing.assert_allclose(np.transpose(emulator.predict(*points.T)), singles, rtol=1e-10)
    variances = [emulator.covariance(*point).diagonal() for point in points.tolist()]
    np.testing.assert_allclose(
        emulator.covariance(*points.T).diagonal(axis1=1, axis2=2), variances, rtol=1e-9
    )
