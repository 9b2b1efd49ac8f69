"""Each mathematical point of the two lessons that the library began with, and the theorems that settle it.

The points are numbered in reading order: N for the text on the neuron, C for its code, R for the text on the ReLU.
"""

import pytest

POINTS = {
    ("N1 C6", "the cross-entropy"): "loss_from_logit loss_is_positive",
    ("N2", "zero loss is an infimum"): "loss_is_positive loss_of_right_one loss_of_right_zero",
    ("N3", "a sure mistake"): "loss_with_lost_sign loss_of_wrong_one loss_of_wrong_zero",
    ("N4", "a sure success"): "loss_of_right_one zero_log_zero",
    ("N5", "the total loss"): "total_gradient total_loss",
    ("N6", "an infinite total"): "total_loss_is_infinite",
    ("N7 N8", "what the gradient tells"): "steepest_ascent gradient_gives_the_minimum",
    ("N9 N10 N11 N23 C1 C11", "the chain rule"): "weight_gradient bias_gradient",
    ("N12", "flat points"): "small_step_descends flat_is_not_minimal",
    ("N13", "no minimum"): "total_is_positive total_has_no_minimum",
    ("N14 C12", "the update"): "weight_update bias_update",
    ("N15", "the rate"): "zero_rate_stands_still large_rate_overshoots",
    ("N16", "descent descends"): "small_step_descends",
    ("N17", "the step function"): "step_is_flat step_jumps",
    ("N18", "the sigmoid"): "sigmoid_definition",
    ("N19", "its range"): "sigmoid_range",
    ("N20", "its limits"): "sigmoid_tends_to_one sigmoid_tends_to_zero",
    ("N21 N38", "the first sum"): "first_net",
    ("N22", "the first prediction"): "first_prediction",
    ("N24 C8", "the slope of the loss"): "loss_derivative_with_lost_sign loss_derivative",
    ("N25", "that slope in numbers"): "mixed_precision_slope shortened_loss_slope first_loss_slope",
    ("N26", "the slope of the sigmoid"): "sigmoid_derivative",
    ("N27", "that slope in numbers"): "first_sigmoid_slope",
    ("N28 N30 C2", "the slopes of the sum"): "net_weight_derivative net_bias_derivative",
    ("N29 N31", "the gradient in numbers"): "first_gradient",
    ("N32", "the first update"): "first_update",
    ("N33", "the first epoch"): "first_epoch",
    ("N34 N35", "the second prediction"): "misplaced_prediction second_prediction",
    ("N36", "how far it fell"): "fall_in_one_epoch prediction_falls",
    ("N37", "it goes on falling"): "prediction_falls prediction_rises_again",
    ("N39 N40 C15", "three epochs"): "three_epochs_suffice prediction_falls",
    ("C3", "clipping the sum"): "clipping_is_harmless",
    ("C4", "rounding the sigmoid"): "rounded_sigmoid rounding_error rounding_saturates",
    ("C5", "the rounded slope"): "rounded_slope sigmoid_rises",
    ("C7", "the clipped loss"): "clipped_loss_is_capped rounding_error",
    ("C9", "its slope"): "slope_at_the_clip clipped_loss_is_flat",
    ("C10", "the slope in the logit"): "logit_gradient sure_mistake_gradient",
    ("C13", "the running total"): "running_total total_loss",
    ("C14", "the data"): "threshold_computes_and",
    ("R1", "the ReLU"): "definition",
    ("R2", "its pieces"): "two_pieces",
    ("R3", "on vectors"): "componentwise",
    ("R4", "continuity"): "continuity two_pieces",
    ("R5", "the kink"): "right_derivative left_derivative",
    ("R6", "homogeneity"): "homogeneity vector_homogeneity",
    ("R7", "monomials"): "monomial_with_lost_exponent monomial",
    ("R8", "degree one"): "identity",
    ("R9", "degree two"): "square_with_lost_exponent square",
    ("R10", "hats as a basis"): "hats_without_continuity interpolation_3 hat_at_nodes",
    ("R11", "the grid"): "grid_without_offset grid_ends_at_b",
    ("R12", "hats at the nodes"): "hat_at_nodes general_hat_at_nodes",
    ("R13", "interpolation"): "hats_interpolate interpolation_3",
    ("R14", "the uniform hat"): "uniform_hat",
    ("R15", "the general hat"): "general_hat",
    ("R16", "the outer hats"): "first_hat last_hat partition_of_unity_3 hats_sum_to_one",
    ("R17", "the maximum"): "maximum maximum_swapped",
    ("R18", "the minimum"): "minimum minimum_swapped",
}


def test_no_point_is_left_out():
    listed = sorted(point for points, _ in POINTS for point in points.split())
    assert listed == sorted(
        f"{part}{k + 1}" for part, count in {"N": 40, "C": 15, "R": 18}.items() for k in range(count)
    )


@pytest.mark.parametrize("point", POINTS, ids=" ".join)
def test_the_point_is_settled(point, library):
    by_name = {item.name: item for item in library.values()}
    assert all(by_name[name] for name in POINTS[point].split())
