"""The ideas behind maximum likelihood: choices, and formulas that students derive."""

maximised = "c"
independence = "b"
run_likelihood = "theta^2 (1 - theta)^5"
why_log = "d"
same_peak = {"a", "c", "e"}
coin_slope = "h/theta - t/(1 - theta)"
coin_estimate = "h/(h + t)"
log_density = "-log(2 pi sigma^2)/2 - (y - w x)^2/(2 sigma^2)"
noise = "a"
best_variance = "RSS/n"
