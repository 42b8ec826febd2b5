"""In LaTeX. The first formula lacks its `r`, as students' often do."""

maximised = "c"
independence = "b"
why_log = "d"
same_peak = ["e", "c", "a"]
noise = "a"

run_likelihood = "\theta^{2} \times (1 - \theta)^{5}"
coin_slope = r"\frac{\partial \ell}{\partial \theta} = \frac{h}{\theta} + \frac{t}{\theta - 1}"
coin_estimate = r"$\hat{\theta} = 1 - \dfrac{t}{t + h}$"
log_density = r"-\log\left(\sigma\sqrt{2\pi}\right) - \frac{1}{2\sigma^2}(wx - y)^2"
best_variance = r"\hat\sigma^2 = \frac{1}{n}\,\mathrm{RSS}"
