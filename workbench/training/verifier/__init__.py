"""Train and measure the step verifier."""
