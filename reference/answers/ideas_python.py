"""As Python would have it."""

maximised = ["c"]
independence = "b"
why_log = "d"
same_peak = ("a", "c", "e")
noise = "A"

run_likelihood = "(theta * (1 - theta))**2 * (1 - theta)**3"
coin_slope = "h * theta**-1 - t * (1 - theta)**-1"
coin_estimate = "1 / (1 + t / h)"
log_density = "-0.5 * (np.log(2 * np.pi) + 2 * np.log(sigma) + (y - w * x)**2 / sigma**2)"
best_variance = "rss / n"
