"""Checks that students see, on numbers few enough to redo by hand."""

import numpy as np
from gradescope_utils.autograder_utils.decorators import weight


def slope_of_hill(x):
    """6 - 2x"""
    return 6 - 2 * x


def slope_of_valley(x):
    """4x + 8"""
    return 4 * x + 8


def slope_of_cubic(x):
    """x² - 4"""
    return x * x - 4


@weight(5)
def test_log_of_product_by_hand(agree):
    """log_of_product of a few numbers"""
    agree.log_of_product(np.array([2.0, 5.0]))
    agree.log_of_product(np.array([0.5, 0.2, 3.0]))
    agree.log_of_product(np.array([0.1, 0.4, 0.3, 0.9]))


@weight(3)
def test_joint_probability_by_hand(agree):
    """joint_probability of a few events"""
    agree.joint_probability(np.array([0.3, 0.8]))
    agree.joint_probability(np.array([0.9, 0.2, 0.4]))
    agree.joint_probability(np.array([0.1, 0.4, 0.3, 0.7]))


@weight(5)
def test_normal_pdf_by_hand(agree):
    """normal_pdf at a few points"""
    agree.normal_pdf(4.0, 1.0, 4.0)
    agree.normal_pdf(2.0, 2.0, 9.0)
    agree.normal_pdf(-2.5, -2.0, 0.3)


@weight(5)
def test_normal_log_pdf_by_hand(agree):
    """normal_log_pdf at a few points"""
    agree.normal_log_pdf(4.0, 1.0, 4.0)
    agree.normal_log_pdf(2.0, 2.0, 9.0)
    agree.normal_log_pdf(-2.5, -2.0, 0.3)


@weight(6)
def test_gradient_ascent_by_hand(agree):
    """gradient_ascent after 1, 0, 2 and 3 updates"""
    agree.gradient_ascent(slope_of_hill, -2.0, 0.15, 1)
    agree.gradient_ascent(slope_of_hill, -2.0, 0.15, 0)
    agree.gradient_ascent(slope_of_hill, -2.0, 0.15, 2)
    agree.gradient_ascent(slope_of_cubic, 1.5, 0.1, 3)


@weight(4)
def test_gradient_descent_by_hand(agree):
    """gradient_descent after 1, 0, 2 and 3 updates"""
    agree.gradient_descent(slope_of_valley, 3.0, 0.1, 1)
    agree.gradient_descent(slope_of_valley, 3.0, 0.1, 0)
    agree.gradient_descent(slope_of_valley, 3.0, 0.1, 2)
    agree.gradient_descent(slope_of_cubic, -1.5, 0.2, 3)
