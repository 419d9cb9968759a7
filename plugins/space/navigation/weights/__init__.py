"""What a straight step costs: `field` has all the weights, with `view` for the ground in view."""
